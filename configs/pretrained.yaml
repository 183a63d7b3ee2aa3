# No MT training: t5-small on the paper's English-German test sets, alone and with a large or a small document LM.
# Name your German documents under `data.german_documents`, or the small LM's cells say "data not supplied".
experiment: pretrained
tasks: [t5]

data:
  german_documents: {path: null}  # a sentence a line, a blank line after each document
  wmt15:
    url: https://statmt.org/wmt15/test.tgz
    md5: 67e3beca15e69fe3d36de149da0a96df
  wmt18:
    url: https://data.statmt.org/wmt18/translation-task/test.tgz
    md5: f996c245ecffea23d0006fa4c34e9064

task_settings:
  t5:
    source_language: en
    target_language: de
    models:
      tm: {huggingface: google-t5/t5-small}
      llm: {huggingface: HuggingFaceTB/SmolLM2-135M}
      llm_running: {huggingface: HuggingFaceTB/SmolLM2-135M, running_text: true, neutral_context: "Ja, das stimmt."}
    mono:
      - files: {target: {data: german_documents}}
    held_out: 0
    max_mono_sentences: 45000
    recipes:
      lm: {updates: 600}
    testsets:
      valid:
        format: wmt-sgml
        files: {source: {data: wmt15}, target: {data: wmt15}}
        members: {source: newstest2015-ende-src.en.sgm, target: newstest2015-ende-ref.de.sgm}
        sample: 3
      test:
        format: wmt-sgml
        files: {source: {data: wmt18}, target: {data: wmt18}}
        members: {source: newstest2018-ende-src.en.sgm, target: newstest2018-ende-ref.de.sgm}
        sample: 4
      # ContraPro (Müller et al. 2018), in ContraCAT's export with one sentence of context.
      held_out_pronouns: &contrapro
        format: contrapro
        sample: 300
        files:
          source:
            url: https://raw.githubusercontent.com/BennoKrojer/ContraCAT/7d23224f0fbe809637461faf479f9b13026d7445/ContraPro/contrapro.text.en
            sha256: 3aa018e4a2a1d37191d48943bc7bf0a1c75285607f47184b2f138389c73a9960
          target:
            url: https://raw.githubusercontent.com/BennoKrojer/ContraCAT/7d23224f0fbe809637461faf479f9b13026d7445/ContraPro/contrapro.text.de
            sha256: acc04ab3abdce960bde041d382670279d5143798d307c7cca345373ace8b3e83
          source_context:
            url: https://raw.githubusercontent.com/BennoKrojer/ContraCAT/7d23224f0fbe809637461faf479f9b13026d7445/ContraPro/contrapro.context.en
            sha256: 2c29fed79fda14901a465091acbe683b05f972c9c4eddc2a3a517969c93e585d
          target_context:
            url: https://raw.githubusercontent.com/BennoKrojer/ContraCAT/7d23224f0fbe809637461faf479f9b13026d7445/ContraPro/contrapro.context.de
            sha256: 7f8e05c2b4b0ad4d8f924e15c8e03f5db7bddb0fd55e8651c70e3b149bbf2858
          groups:
            url: https://raw.githubusercontent.com/BennoKrojer/ContraCAT/c8b1f6a266ff9ae7074057cfc2391f91e126fa7c/data/adversarial_ContraPro/sentence_groups.txt
            sha256: b1a24df85ed6fdcba5bc461e1df7ca0fe2bcd0b7cfdcb884112ba4e7482b8c0d
      contrapro: {<<: *contrapro, without_sample: 300, sample: 2000}
      pronouns: {<<: *contrapro, without_sample: 300, sample: 800}
      # MT-GenEval (Currey et al. 2022, CC BY-SA 3.0).
      professions:
        format: mt-geneval
        sample: 50
        files:
          source:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-2to1-test.en_de.en
            sha256: e13b237e9e09912cfe33ac492c07591ac464bc9ad856c325575a716ef92dd947
          target:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-original-test.en_de.de
            sha256: 312c6a482dc7d61596db3d316bdbe48b58ee04a9f7a10868afc167e6f83adb8e
          flipped:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-flipped-test.en_de.de
            sha256: efc0543431a0e05c838cf8a409be02de97d6193f078fe6dd220197f231f5d824

decoding: {beam: 4, precision: fastest}
tuning:
  restricted_grid: [0, 0.1, 0.2, 0.3]

own_systems:
  llm_fusion: &fusion
    label: "SmolLM2: fusion"
    lm: llm
    ilm: no-context
    scales: {kind: grid, testset: held_out_pronouns, points: [[1, 0.2, 0.2], [1, 0.4, 0.4], [1, 0.6, 0.6]]}
  llm_rerank: {<<: *fusion, label: "SmolLM2: n-best re-ranking", method: nbest}
  llm_rerank_pronouns: {label: "SmolLM2: re-rank pronouns", lm: llm, method: pronoun-reranking}
  llm_contrastive: &contrastive
    <<: *fusion
    label: "SmolLM2: fusion, tuned for contrast"
    scales:
      kind: grid
      testset: held_out_pronouns
      metric: contrastive_acc
      points: [[1, 0.5, 0.5], [1, 1, 1], [1, 1.5, 1.5], [1, 2, 2], [1, 3, 3], [1, 1, 0.5], [1, 2, 1.5]]
  llm_fused_pronouns: {<<: *contrastive, label: "SmolLM2: re-rank pronouns by fusion", method: pronoun-reranking}
  llm_running_contrastive:
    <<: *fusion
    label: "SmolLM2 on running text: fusion, tuned for contrast"
    lm: llm_running
    scales:
      kind: grid
      testset: held_out_pronouns
      metric: contrastive_acc
      points: [[1, 1, 1], [1, 1, 1.3], [1, 1.5, 1.5], [1, 1.5, 2], [1, 2, 2], [1, 2, 2.6]]

own_tables:
  contrastive:
    title: Contrastive accuracy on ContraPro
    rows: [baseline, llm_contrastive, llm_running_contrastive, lm_on_the_fly]
    columns: ["contrapro:contrastive_acc"]
  control:
    title: Contrastive accuracy on 1,000 of those items, with their own context and with another item's
    rows: [baseline, llm_running_contrastive]
    columns:
      - "contrapro+true:contrastive_acc"
      - {testset: contrapro+shuffled, metric: contrastive_acc, against: contrapro+true}
  generated:
    title: Generated translations of ContraPro's items
    rows: [baseline, llm_fusion, llm_rerank, llm_rerank_pronouns, llm_fused_pronouns, lm_static_restricted, lm_on_the_fly]
    columns: ["pronouns:pronoun_f1", "pronouns:bleu", "pronouns:search_minutes"]
  generated_control:
    title: Generated pronouns, with each item's own context and with another item's
    rows: [baseline, llm_fused_pronouns]
    columns:
      - "pronouns+true:pronoun_f1"
      - {testset: pronouns+shuffled, metric: pronoun_f1, against: pronouns+true}
  general:
    title: News, and professions
    rows: [baseline, llm_fusion, llm_rerank, lm_static_restricted, lm_on_the_fly]
    columns: ["test:bleu", "test:chrf", "professions:gender_acc"]

report: [contrastive, control, generated, generated_control, general]
