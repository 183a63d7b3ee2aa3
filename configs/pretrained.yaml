# Existing models, with no MT training.
# The report shows the method `revision`, which the presets use, on real English-German and English-French text.
# The target `weights` fits its weights afresh, and `fitted` tests those. To do that for your own TM, change `models.tm`.
# The targets `formal`, `informal`, `terms` and `address` measure the form of address and the glossary.
# The tables at the end try fusion with a large or a small document LM. For the small one, name your German documents
# under `data.german_documents`, or its cells say "data not supplied".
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
  wmt25_terminology:
    url: https://raw.githubusercontent.com/wmt-conference/wmt25-terminology/3ac137d9/ranking/references/track1/full_data.ende.jsonl

task_settings:
  t5:
    source_language: en
    target_language: de
    models:
      tm: {huggingface: google-t5/t5-small}
      t5_base: {huggingface: google-t5/t5-base}
      masked_lm: {huggingface: google-bert/bert-base-german-cased}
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
      test: &news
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
            size: 1621328
          target:
            url: https://raw.githubusercontent.com/BennoKrojer/ContraCAT/7d23224f0fbe809637461faf479f9b13026d7445/ContraPro/contrapro.text.de
            sha256: acc04ab3abdce960bde041d382670279d5143798d307c7cca345373ace8b3e83
            size: 1752236
          source_context:
            url: https://raw.githubusercontent.com/BennoKrojer/ContraCAT/7d23224f0fbe809637461faf479f9b13026d7445/ContraPro/contrapro.context.en
            sha256: 2c29fed79fda14901a465091acbe683b05f972c9c4eddc2a3a517969c93e585d
            size: 1435525
          target_context:
            url: https://raw.githubusercontent.com/BennoKrojer/ContraCAT/7d23224f0fbe809637461faf479f9b13026d7445/ContraPro/contrapro.context.de
            sha256: 7f8e05c2b4b0ad4d8f924e15c8e03f5db7bddb0fd55e8651c70e3b149bbf2858
            size: 1528873
          groups:
            url: https://raw.githubusercontent.com/BennoKrojer/ContraCAT/c8b1f6a266ff9ae7074057cfc2391f91e126fa7c/data/adversarial_ContraPro/sentence_groups.txt
            sha256: b1a24df85ed6fdcba5bc461e1df7ca0fe2bcd0b7cfdcb884112ba4e7482b8c0d
            size: 68310
      contrapro: {<<: *contrapro, without_sample: 300, sample: 2000}
      pronouns: {<<: *contrapro, without_sample: 300, sample: 800}
      # MT-GenEval (Currey et al. 2022, CC BY-SA 3.0).
      professions: &geneval
        format: mt-geneval
        sample: 50
        files:
          source:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-2to1-test.en_de.en
            sha256: e13b237e9e09912cfe33ac492c07591ac464bc9ad856c325575a716ef92dd947
            size: 286032
          target:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-original-test.en_de.de
            sha256: 312c6a482dc7d61596db3d316bdbe48b58ee04a9f7a10868afc167e6f83adb8e
            size: 135528
          flipped:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-flipped-test.en_de.de
            sha256: efc0543431a0e05c838cf8a409be02de97d6193f078fe6dd220197f231f5d824
            size: 135673

      # For fitting revision's weights. No test set below has any of these items.
      fit_pronouns: {<<: *contrapro, sample: 2000}
      # MSCTD (Liang et al. 2022), from films, and XDailyDialog (Liu et al. 2023, CC BY-NC-SA 4.0).
      fit_films:
        format: msctd
        containing: [it]
        sample: 1600
        files:
          source:
            url: https://raw.githubusercontent.com/XL2248/MSCTD/1fb4a19d/MSCTD_data/ende/english_train.txt
            sha256: 194187bae6071db2175ab864cf3826c1b3f7a62957ad3f24a1d0cd426350fa96
            size: 706451
          target:
            url: https://raw.githubusercontent.com/XL2248/MSCTD/1fb4a19d/MSCTD_data/ende/german_train.txt
            sha256: 5758182de4620abeb5e8cdb82c8455ec4e05265acd6c9e87d03a3d9b163cc256
            size: 836142
          docids:
            url: https://raw.githubusercontent.com/XL2248/MSCTD/1fb4a19d/MSCTD_data/ende/image_index_train.txt
            sha256: 4364db0ba14fa85d43ad755b024071a2f708bdf7bb6590573b104b41667a39ce
            size: 134702
      fit_everyday:
        format: xdailydialog
        containing: [it]
        sample: 450
        files:
          source:
            url: https://raw.githubusercontent.com/liuzeming01/XDailyDialog/6e7ecf54/data/en_dev_human.txt
            sha256: cb2b86e6503e26390c99b457d886acb2c83aca504187018c602e1280eb5d43ce
            size: 589452
          target:
            url: https://raw.githubusercontent.com/liuzeming01/XDailyDialog/6e7ecf54/data/de_dev_human.txt
            sha256: 61fdca1473832b01fb7671594c84fc780b44165cd828ddea6427223fc1a5669d
            size: 610238
      fit_people:
        format: mt-geneval
        files:
          source:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-2to1-dev.en_de.en
            sha256: f1d3836a287f657f075880347ab154b14e41ea568d7e6ab7f0dc19075746504d
            size: 158608
          target:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-original-dev.en_de.de
            sha256: 141875cfeb4e0f365535c8f4ddee2198a97bcb89e8026e9a2c72795f4b5b4a8b
            size: 74226
          flipped:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-flipped-dev.en_de.de
            sha256: 56bfa7eca6d6587f9e0445f401df2971cb586e844f70fde8cb3526020cf75739
            size: 74381

      # For testing revision.
      generated: {<<: *contrapro, without_sample: 2000, sample: 1000}
      ranked: {<<: *contrapro, without_sample: 2000, sample: 2000}
      dialogue: &films
        format: msctd
        containing: [it]
        sample: 500
        joined_with: [everyday]
        files:
          source:
            url: https://raw.githubusercontent.com/XL2248/MSCTD/1fb4a19d/MSCTD_data/ende/english_dev.txt
            sha256: a5e010e2c868413f2d48dee1fa2ce209e8ecd30723c5ce26be1c9fdb7c4604e1
            size: 173068
          target:
            url: https://raw.githubusercontent.com/XL2248/MSCTD/1fb4a19d/MSCTD_data/ende/german_dev.txt
            sha256: 069665b0734e63658dd5fdfe864b30756cdac002b4f0a5c4105c45e307efd608
            size: 203898
          docids:
            url: https://raw.githubusercontent.com/XL2248/MSCTD/1fb4a19d/MSCTD_data/ende/image_index_dev.txt
            sha256: 7bf66bf37ec67482353b817e6e1389d0fa9d3e4e9e4f3dc327ebef0279387f4b
            size: 30276
      everyday: &everyday
        format: xdailydialog
        containing: [it]
        sample: 500
        files:
          source:
            url: https://raw.githubusercontent.com/liuzeming01/XDailyDialog/6e7ecf54/data/en_test_human.txt
            sha256: f5f74a02996ecc69f68ca9f3fdc07bb463f10b4b737e397bb66dca673d000bdf
            size: 575814
          target:
            url: https://raw.githubusercontent.com/liuzeming01/XDailyDialog/6e7ecf54/data/de_test_human.txt
            sha256: d40a2b23bdcf8024a0c58598996da1f9f518fde3033a95d86dc62e1573dc1865
            size: 596746
      news: {<<: *news, sample: 20}
      people: {<<: *geneval, sample: null}
      # Smaller samples for t5-base, which takes three times as long.
      few_generated: {<<: *contrapro, without_sample: 2000, sample: 300}
      few_ranked: {<<: *contrapro, without_sample: 2000, sample: 400}
      few_dialogue: {<<: *films, sample: 125, joined_with: [few_everyday]}
      few_everyday: {<<: *everyday, sample: 125}
      few_people: {<<: *geneval, sample: 150}

      # For testing steering. CoCoA-MT (Nădejde et al. 2022, CDLA-Sharing-1.0): two of its three test domains.
      formal:
        format: cocoa-mt
        joined_with: [formal_chat]
        files:
          source: &calls
            url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7/CoCoA-MT/test/en-de/formality-control.test.call_center.en-de
            sha256: 665e89e712673e6f65e8855916e548a984343b6ffb046973b774d5c9828712ce
          target: &calls_formal
            url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7/CoCoA-MT/test/en-de/formality-control.test.call_center.en-de.formal.annotated
            sha256: 1d8fb7e4b407d76b36e74f9ac86b1f4d9e8f792f412a17a3756c97da2415c292
          flipped: &calls_informal
            url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7/CoCoA-MT/test/en-de/formality-control.test.call_center.en-de.informal.annotated
            sha256: 015b7efcfd7506257ccf9e57c552d33ded9b037ca297a99a1f3cefe2d8c343a3
      formal_chat:
        format: cocoa-mt
        files:
          source: &chat
            url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7/CoCoA-MT/test/en-de/formality-control.test.topical_chat.en-de
            sha256: e7ed87103c7ad8e4b815beeeaf10d3dba2c052e70736b40f7670d87d3bc470a1
          target: &chat_formal
            url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7/CoCoA-MT/test/en-de/formality-control.test.topical_chat.en-de.formal.annotated
            sha256: e8beda772f0ecb26d7fb261df2ff3a1fa60f3a07f22fdb41d40f75bd6efdc2ee
          flipped: &chat_informal
            url: https://raw.githubusercontent.com/amazon-science/contrastive-controlled-mt/441e23a7/CoCoA-MT/test/en-de/formality-control.test.topical_chat.en-de.informal.annotated
            sha256: 297675607ef7468c6325eb2ba2ff07815b9ee86e2c0b11a2224baf5d60653f37
      informal:
        format: cocoa-mt
        joined_with: [informal_chat]
        files: {source: *calls, target: *calls_informal, flipped: *calls_formal}
      informal_chat:
        format: cocoa-mt
        files: {source: *chat, target: *chat_informal, flipped: *chat_formal}
      # WMT25's terminology task (CC BY-NC 4.0): sentences 151 to 350. The first 150 served for choices.
      terms:
        format: wmt-terminology
        skip: 150
        take: 200
        files: {items: {data: wmt25_terminology}}
      conversations: {<<: *everyday, containing: [], sample: 60}

  french:
    source_language: en
    target_language: fr
    models:
      tm: {huggingface: google-t5/t5-small}
      t5_base: {huggingface: google-t5/t5-base}
      multilingual_lm: {huggingface: FacebookAI/xlm-roberta-base}
    testsets:
      # Bawden et al. 2018.
      anaphora:
        format: bawden
        files:
          items:
            url: https://raw.githubusercontent.com/rbawden/discourse-mt-test-sets/13d88cee/test-sets/anaphora.json
            sha256: e4d540462b3181a32e3b34b4f63c52b38dca2944f1a5e8905e9681979e03b769
            size: 75678

decoding: {beam: 4, precision: fastest}
tuning:
  restricted_grid: [0, 0.1, 0.2, 0.3]

own_systems:
  # As `docfuse translate --preset en-de --tm google-t5/t5-small`, with `--no-context` and without it.
  drafts: &drafts {label: "t5-small: drafts", mono: none, baseline: null, precision: fp32}
  revised: &revised
    label: revised in context
    mono: pretrained
    baseline: drafts
    precision: fp32
    method: &revision {kind: revision, masked_lm: masked_lm, masked_lm_precision: fastest}
  shuffled: &shuffled {<<: *revised, label: "control: shuffled context", shuffle_context: true}
  refitted:
    <<: *revised
    label: revised, with weights fitted in this run
    method: {<<: *revision, fit_on: [fit_pronouns, fit_films, fit_everyday, fit_people]}
  # Steering, against the preset's method without it.
  consistent: &steered {<<: *revised, label: one form of address, baseline: revised, formality: consistent}
  formal: {<<: *steered, label: formal, formality: formal}
  informal: {<<: *steered, label: informal, formality: informal}
  with_terms: {<<: *steered, label: with each sentence's terms, glossary: testset}
  # With the presets' own TM.
  base_drafts: {<<: *drafts, label: "t5-base: drafts", tm: t5_base}
  base_revised: {<<: [&base {tm: t5_base, baseline: base_drafts}, *revised]}
  base_shuffled: {<<: [*base, *shuffled]}
  # As `--preset en-fr`.
  french_revised: {<<: [&french {method: {kind: revision, masked_lm: multilingual_lm}}, *revised]}
  french_shuffled: {<<: [*french, *shuffled]}
  french_base_revised: {<<: [*french, *base, *revised]}
  french_base_shuffled: {<<: [*french, *base, *shuffled]}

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
  context:
    title: Revising t5-small's drafts in context, English to German
    rows: [drafts, revised, shuffled]
    columns: &measures ["generated:pronoun_f1", "dialogue:pronoun_f1", "dialogue:bleu", "news:bleu",
                        "ranked:contrastive_acc", "people:gender_acc"]
  context_base:
    title: Revising t5-base's drafts in context, English to German, on smaller samples
    rows: [base_drafts, base_revised, base_shuffled]
    columns: ["few_generated:pronoun_f1", "few_dialogue:pronoun_f1", "few_dialogue:bleu", "test:bleu",
              "few_ranked:contrastive_acc", "few_people:gender_acc"]
  context_french:
    title: "English to French: Bawden et al.'s anaphora"
    rows: [drafts, french_revised, french_shuffled, base_drafts, french_base_revised, french_base_shuffled]
    columns: [{task: french, testset: anaphora, metric: contrastive_acc}]
  fitted:
    title: The built-in weights, and weights fitted in this run
    rows: [drafts, revised, refitted]
    columns: *measures

  formal:
    title: Asking for the formal form of address, on CoCoA-MT
    rows: [revised, formal]
    columns: ["formal:matched_acc", "formal:bleu"]
  informal:
    title: Asking for the informal form of address, on CoCoA-MT
    rows: [revised, informal]
    columns: ["informal:matched_acc", "informal:bleu"]
  terms:
    title: A glossary for each sentence, on WMT25's terminology task
    rows: [revised, with_terms]
    columns: ["terms:term_use", "terms:bleu"]
  address:
    title: Dialogues that mix du and Sie
    rows: [revised, consistent]
    columns: ["conversations:mixed_address", "conversations:bleu"]

  # Fusion with a causal LM. Its gains are small, and mostly survive a shuffled context.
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

report: [context, context_french, context_base]
