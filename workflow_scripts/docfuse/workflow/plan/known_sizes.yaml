# The sizes of what the shipped configs download, so that costs can be estimated before anything is fetched.

# By format, and by the name of one of a source's files or `members`: its documents or challenge items, its sentences
# with their context, and its target words.
sources:
  # The paper's Table 10. It gives NewsCrawl only as a whole, so each year counts as a quarter.
  news-commentary:
    news-commentary-v14.de-en.tsv.gz: [8500, 330_000, 7_400_000]
  newscrawl:
    news-docs.2011.de.filtered.gz: &quarter [750_000, 17_500_000, 250_000_000]
    news-docs.2012.de.filtered.gz: *quarter
    news-docs.2013.de.filtered.gz: *quarter
    news-docs.2014.de.filtered.gz: *quarter
  opus-moses:
    OpenSubtitles.de-en.de: [30_000, 22_500_000, 136_000_000]
  opus-xml:
    de/*/*/*.xml: [47_000, 39_000_000, 223_000_000]
    it/*.xml: [6000, 2_200_000, 54_600_000]
  iwslt-tags:
    train.tags.en-it.it: [1900, 230_000, 3_700_000]
  paracrawl:
    en-de.txt.gz: [326_000_000, 326_000_000, 9_600_000_000]

  # Counted in the files, except where a comment says otherwise.
  iwslt-xml:
    IWSLT17.TED.???2010.en-it.it.xml: [19, 2495, 39_971]
    IWSLT17.TED.tst2017.mltlng.it-en.it.xml: [10, 1150, 18_000]  # a guess
  wmt-sgml:
    newstest2015-ende-ref.de.sgm: [81, 2169, 38_160]
    newstest2018-ende-ref.de.sgm: [122, 2998, 54_933]
  contrapro:
    contrapro.text.de: [12_000, 23_994, 98_915]
    contrapro.json: [12_000, 36_000, 98_915]  # the same items, with two sentences of context
  mt-geneval:
    geneval-context-wikiprofessions-original-dev.en_de.de: [598, 1192, 9987]
    geneval-context-wikiprofessions-original-test.en_de.de: [1100, 2195, 18_170]
    geneval-context-wikiprofessions-original-test.en_it.it: [1094, 2180, 19_230]
  bcontrast:
    train.json: [550, 13_845, 109_741]
    dev.json: [78, 1902, 15_197]
    test1_corpus-with_gold_references.json: [78, 2100, 16_360]
  msctd:
    german_train.txt: [2066, 20_240, 135_603]
    german_dev.txt: [504, 5063, 32_896]
  xdailydialog:
    de_dev_human.txt: [995, 8025, 82_238]
    de_test_human.txt: [996, 7716, 81_232]
  bawden:
    anaphora.json: [200, 400, 1432]

# By the name on Hugging Face: the bytes of the weights, and the size of the vocabulary.
models:
  FacebookAI/xlm-roberta-base: [1_115_567_652, 250_002]
  HuggingFaceTB/SmolLM2-135M: [269_060_552, 49_152]
  google-bert/bert-base-german-cased: [438_844_124, 30_000]
  google-t5/t5-base: [891_646_390, 32_128]
  google-t5/t5-small: [242_043_056, 32_128]
