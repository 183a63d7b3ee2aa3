# The paper's four tasks and recipes (section 6, appendix A.1). What is not set here has the paper's value by
# default: transformer-base, 32k subwords, beam 12, the 11^3 grid. docs/config.md lists every key, and
# docs/paper-data.md each source, with what is a guess.
experiment: paper
tasks: [news, subtitles, ted, ecommerce]
comet: Unbabel/wmt22-comet-da
tuning: {mode: exact, shards: 32}

# Give any entry a `path` to read your own copy in place: the archive, its unpacked folder, or the file itself.
data:
  # The e-Commerce task's own data is private. Until these four have paths, its cells say "data not supplied".
  ecommerce_parallel: {path: null}  # source<TAB>target
  ecommerce_mono: {path: null}      # a sentence a line, a blank line after each document
  ecommerce_valid: {path: null}     # document<TAB>source<TAB>target
  ecommerce_test: {path: null}

  news_commentary:
    url: https://data.statmt.org/news-commentary/v14/training/news-commentary-v14.de-en.tsv.gz
    sha256: 8aaa98a77d38bd39dcbdbcb775f3b6c633700e4c10fd915cf3dc6b9bfd0f2dca
    size: 39390551
  # These need a login: NEWSCRAWL_USER and NEWSCRAWL_PASSWORD, or ~/.netrc. The paper names no years.
  newscrawl_2011: {url: "https://data.statmt.org/news-crawl/doc/de/news-docs.2011.de.filtered.gz", login: NEWSCRAWL}
  newscrawl_2012: {url: "https://data.statmt.org/news-crawl/doc/de/news-docs.2012.de.filtered.gz", login: NEWSCRAWL}
  newscrawl_2013: {url: "https://data.statmt.org/news-crawl/doc/de/news-docs.2013.de.filtered.gz", login: NEWSCRAWL}
  newscrawl_2014: {url: "https://data.statmt.org/news-crawl/doc/de/news-docs.2014.de.filtered.gz", login: NEWSCRAWL}
  wmt15:
    url: https://statmt.org/wmt15/test.tgz
    md5: 67e3beca15e69fe3d36de149da0a96df
  wmt18:
    url: https://data.statmt.org/wmt18/translation-task/test.tgz
    md5: f996c245ecffea23d0006fa4c34e9064

  opensubtitles_parallel:
    url: https://object.pouta.csc.fi/OPUS-OpenSubtitles/v2018/moses/de-en.txt.zip
    size: 710557991
  opensubtitles_mono:
    url: https://object.pouta.csc.fi/OPUS-OpenSubtitles/v2018/raw/de.zip
    size: 1336345749

  iwslt17:
    url: https://huggingface.co/datasets/iwslt2017/resolve/ebd7c60d9800c2a1be010a227e5f0a2363730f7a/data/2017-01-trnmted/texts/DeEnItNlRo/DeEnItNlRo/DeEnItNlRo-DeEnItNlRo.tgz
    sha256: cebb3839b7580f8e4eecf66d75424caa29b9410a9a491a732b2d343626ee0243
    size: 329331279
  iwslt17_test:
    url: https://drive.google.com/uc?id=1hIryKXS4iR9Wv_yiZv9AlgLGnOnKx2_Z
    name: 2017-01-mted-test.tgz
  europarl:
    url: https://object.pouta.csc.fi/OPUS-Europarl/v7/raw/it.zip
    size: 134093529

  paracrawl:
    url: https://s3.amazonaws.com/web-language-models/paracrawl/release9/en-de/en-de.txt.gz

  # ContraPro (Müller et al. 2018).
  contrapro:
    url: https://raw.githubusercontent.com/ZurichNLP/ContraPro/5fb8864133575b422b548683ff1a97bb23ff20ca/contrapro.json
  # MT-GenEval (Currey et al. 2022, CC BY-SA 3.0).
  geneval_de_source:
    url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-2to1-test.en_de.en
    sha256: e13b237e9e09912cfe33ac492c07591ac464bc9ad856c325575a716ef92dd947
    size: 286032
  geneval_de_target:
    url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-original-test.en_de.de
    sha256: 312c6a482dc7d61596db3d316bdbe48b58ee04a9f7a10868afc167e6f83adb8e
    size: 135528
  geneval_de_flipped:
    url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-flipped-test.en_de.de
    sha256: efc0543431a0e05c838cf8a409be02de97d6193f078fe6dd220197f231f5d824
    size: 135673
  geneval_it_source:
    url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-2to1-test.en_it.en
    sha256: 374e92238d01adfa4245213374552cc84d0e7d1e52fdb11afe73e429e39da7ff
    size: 284529
  geneval_it_target:
    url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-original-test.en_it.it
    sha256: 0948ad0c1840082412d37e95802a2993ce1d70fe901894380ddfbee33a5dc504
    size: 130257
  geneval_it_flipped:
    url: https://raw.githubusercontent.com/amazon-science/machine-translation-gender-eval/c77132ccd248d0b09ac185aebebc94f1051dbc9e/data/context/geneval-context-wikiprofessions-flipped-test.en_it.it
    sha256: 36e275804c3f17bbe81ae12b84e7a4847237444065e8e50325f68841565c6d06
    size: 130564

task_settings:
  news:
    source_language: en
    target_language: de
    parallel:
      - {format: news-commentary, files: {text: {data: news_commentary}}}
    mono:
      - {format: newscrawl, files: {target: {data: newscrawl_2011}}}
      - {format: newscrawl, files: {target: {data: newscrawl_2012}}}
      - {format: newscrawl, files: {target: {data: newscrawl_2013}}}
      - {format: newscrawl, files: {target: {data: newscrawl_2014}}}
    max_mono_sentences: 70000000
    models:
      # Tables 5, 6 and 8. Meta gives these weights only on request: name their folder, in Hugging Face's format.
      llm: {label: LLaMA 13B, huggingface: null}
    recipes:
      tm: {updates: 100000, dropout: 0.3, label_smoothing: 0.2, weight_decay: 0.0001}
      architectures: {updates: 20000}
    back_translation: {max_sentences: 2000000, shards: 8}
    testsets:
      valid:
        format: wmt-sgml
        files: {source: {data: wmt15}, target: {data: wmt15}}
        members: {source: newstest2015-ende-src.en.sgm, target: newstest2015-ende-ref.de.sgm}
      test:
        format: wmt-sgml
        files: {source: {data: wmt18}, target: {data: wmt18}}
        members: {source: newstest2018-ende-src.en.sgm, target: newstest2018-ende-ref.de.sgm}
      pronouns: &pronouns
        format: contrapro
        files:
          <<: &moses_files
            source: {data: opensubtitles_parallel}
            target: {data: opensubtitles_parallel}
            docids: {data: opensubtitles_parallel}
          items: {data: contrapro}
        members: &moses_members
          source: OpenSubtitles.de-en.en
          target: OpenSubtitles.de-en.de
          docids: OpenSubtitles.de-en.ids
        shards: 2
      professions: &professions
        format: mt-geneval
        files: {source: {data: geneval_de_source}, target: {data: geneval_de_target}, flipped: {data: geneval_de_flipped}}

  subtitles:
    source_language: en
    target_language: de
    parallel:
      - &moses {format: opus-moses, files: *moses_files, members: *moses_members}
    mono:
      - {format: opus-xml, files: {target: {data: opensubtitles_mono}}, members: {target: "de/*/*/*.xml"}}
    exclude: [valid, test, pronouns]
    held_out: 20  # films are long
    recipes:
      architectures: {updates: 60000}
    back_translation: {shards: 64}
    testsets:
      # The paper's ids. That 1995/254 is the 254th document of 1995 in the Moses files is our guess.
      valid:
        <<: *moses
        documents: [1995/254, 1997/165, 2000/313, 2002/461, 2005/441, 2010/273, 2012/757, 2015/1488, 2017/525]
      test:
        <<: *moses
        documents: [1997/310, 2002/40, 2007/189, 2012/1085, 2017/644]
      pronouns: *pronouns
      professions: *professions

  ted:
    source_language: en
    target_language: it
    parallel:
      - format: iwslt-tags
        files: {source: {data: iwslt17}, target: {data: iwslt17}}
        members: {source: train.tags.en-it.en, target: train.tags.en-it.it}
    mono:
      - {format: opus-xml, files: {target: {data: europarl}}, members: {target: "it/*.xml"}}
    held_out: 40
    vocabulary: {size: 13600}
    recipes:
      tm: {updates: 100000, dropout: 0.3, label_smoothing: 0.2, weight_decay: 0.0001}
      architectures: {updates: 20000}
    back_translation: {shards: 8}
    testsets:
      valid:  # dev2010 and tst2010
        format: iwslt-xml
        files: {source: {data: iwslt17}, target: {data: iwslt17}}
        members: {source: "IWSLT17.TED.???2010.en-it.en.xml", target: "IWSLT17.TED.???2010.en-it.it.xml"}
      test:  # its reference is the source of the other direction
        format: iwslt-xml
        files: {source: {data: iwslt17_test}, target: {data: iwslt17_test}}
        members: {source: IWSLT17.TED.tst2017.mltlng.en-it.en.xml, target: IWSLT17.TED.tst2017.mltlng.it-en.it.xml}
      professions:
        format: mt-geneval
        files: {source: {data: geneval_it_source}, target: {data: geneval_it_target}, flipped: {data: geneval_it_flipped}}

  ecommerce:
    source_language: en
    target_language: de
    parallel:
      - {format: paracrawl, files: {text: {data: paracrawl}}}
      - {format: tsv, files: {text: {data: ecommerce_parallel}}}
    parallel_has_documents: false
    mono:
      - files: {target: {data: ecommerce_mono}}
    vocabulary: {casing: inline}
    recipes:
      tm: {tied: none}
      lm: {tied: none}
      architectures: {updates: 60000}
    back_translation: {shards: 256}
    testsets:
      valid: {format: tsv, files: {text: {data: ecommerce_valid}}}
      test: {format: tsv, files: {text: {data: ecommerce_test}}}
      pronouns: *pronouns
      professions: *professions
