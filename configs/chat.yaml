# The whole method on a laptop: BConTrasT's customer-service dialogues (Farajian et al. 2020, CC BY-SA 4.0).
experiment: chat
tasks: [chat]

task_settings:
  chat:
    source_language: en
    target_language: de
    parallel:
      - format: bcontrast
        files: &train
          text:
            url: https://raw.githubusercontent.com/Unbabel/BConTrasT/96f33050c704eea1c10da6e8effcfb5495539e74/train.json
            sha256: 9bfef7e7f7cf4f80dd766ed1396e80e5b3535b71bc8052e0b9adcbf753f40a4d
            size: 3160233
        take: 220
    mono:
      - format: bcontrast
        files: *train
        skip: 220
    held_out: 30
    testsets:
      valid:
        format: bcontrast
        files:
          text:
            url: https://raw.githubusercontent.com/Unbabel/BConTrasT/96f33050c704eea1c10da6e8effcfb5495539e74/dev.json
            sha256: b4b001dd093b5b1719d83bd2b6ad367bb7ed2c2793feb4ce751c3d1ff4485f72
            size: 436061
      test:
        format: bcontrast
        files:
          text:
            url: https://raw.githubusercontent.com/Unbabel/BConTrasT/96f33050c704eea1c10da6e8effcfb5495539e74/test1_corpus-with_gold_references.json
            sha256: fc07d22a8fee7172539e8cb3f83bee7eb0ebc949d0d4abae11e0791ff0c2f2a8
            size: 478274
      # ContraPro (Müller et al. 2018), in ContraCAT's export with one sentence of context.
      pronouns:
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
      # MT-GenEval (Currey et al. 2022, CC BY-SA 3.0).
      professions:
        format: mt-geneval
        sample: 100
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
    vocabulary: {size: 2000}
    recipes:
      tm: &small
        layers: 2
        width: 96
        feed_forward: 192
        heads: 4
        pre_norm: true
        batch: 1024
        updates: 1800
        learning_rate: 0.007
        weight_decay: 0.1
        warmup: 150
        linear_decay: true
        clip_norm: 1
        checkpoint_every: 300
      lm: *small
      ilm: {updates: 900}
      document_tm: {warm_start: true, updates: 1200, learning_rate: 0.004}
      architectures: {updates: 600, learning_rate: 0.002, warmup: 50, checkpoint_every: 150}
    models:
      llm: {huggingface: HuggingFaceTB/SmolLM2-135M}
    back_translation: {max_sentences: 5500, shards: 2}

tuning:
  mode: racing
  beam: 4
  on_the_fly_unrestricted: {tm: [0, 0.5, 1], lm: [0, 0.5, 1], ilm: [0, 0.5, 1]}
  learning: {updates: 100, batch: 1024, learning_rate: 0.01}
  merging_module: {updates: 100, batch: 1024, learning_rate: 0.001}
  merging_documents: 100
  mini_self_attention: {updates: 400, batch: 1024, learning_rate: 0.004}
  noisy_channel: {candidates: 6, paths: 3}
ablation: {items: 500}

# Tables 5, 6 and 8 take hours more, for SmolLM2's 49,152 subwords; ask for them by name.
report: [table1, table2, table3, table4, table7, table9, table10, table11, table12, table13, figure1]
