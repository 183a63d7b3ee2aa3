# The paper's four tasks and recipes (section 6, appendix A.1). What is not set here has the paper's value
# by default: transformer-base, 32k subwords, beam 12, the 11^3 grid. docs/config.md lists every key.
#
# It names the challenge sets, but not the training corpora or their `valid` and `test` sets. Give those in a
# second file (`--configfile config.yaml corpora.yaml`); until then their cells say "data not supplied".
experiment: paper
tasks: [news, subtitles, ted, ecommerce]
comet: Unbabel/wmt22-comet-da
resources: {threads: 4, gpus: 1, memory_mb: 32000}

task_settings:
  # News Commentary v14; NewsCrawl's documents; newstest2015 and newstest2018.
  news:
    source_language: en
    target_language: de
    recipes: &low_resource
      tm: {updates: 100000, dropout: 0.3, label_smoothing: 0.2, weight_decay: 0.0001}
    back_translation: {max_sentences: 2000000, shards: 8}
    testsets:
      # ContraPro (Müller et al. 2018), in ContraCAT's export with one sentence of context.
      pronouns: &pronouns
        format: contrapro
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
      # MT-GenEval (Currey et al. 2022, CC BY-SA 3.0).
      professions: &professions
        format: mt-geneval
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

  # OpenSubtitles 2018, which must come without its validation, test and ContraPro text.
  subtitles:
    source_language: en
    target_language: de
    held_out: 20  # films are long
    back_translation: {shards: 64}
    testsets: {pronouns: *pronouns, professions: *professions}

  # IWSLT17; Europarl; dev2010 with tst2010, and tst2017.mltlng.
  ted:
    source_language: en
    target_language: it
    vocabulary: {size: 13600}
    held_out: 40
    recipes: *low_resource
    back_translation: {shards: 8}
    testsets:
      professions:
        format: mt-geneval
        files:
          source:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-2to1-test.en_it.en
            sha256: 374e92238d01adfa4245213374552cc84d0e7d1e52fdb11afe73e429e39da7ff
          target:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-original-test.en_it.it
            sha256: 0948ad0c1840082412d37e95802a2993ce1d70fe901894380ddfbee33a5dc504
          flipped:
            url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-flipped-test.en_it.it
            sha256: 36e275804c3f17bbe81ae12b84e7a4847237444065e8e50325f68841565c6d06

  # ParaCrawl v9, and in-domain data that is private.
  ecommerce:
    source_language: en
    target_language: de
    parallel_has_documents: false
    vocabulary: {casing: inline}
    recipes:
      tm: {tied: none}
      lm: {tied: none}
    back_translation: {shards: 256}
    testsets: {pronouns: *pronouns, professions: *professions}
