# What `--preset` and `api.load_preset` stand for. docs/results.md has the measurements that chose these models.

presets:
  en-de:
    tm: google-t5/t5-base
    method: {kind: revision, masked_lm: google-bert/bert-base-german-cased, masked_lm_precision: fastest}
    search: {beam: 4}
  en-fr:
    tm: google-t5/t5-base
    method: {kind: revision, masked_lm: FacebookAI/xlm-roberta-base}
    search: {beam: 4}

# The size of each download.
megabytes:
  google-t5/t5-small: 244
  google-t5/t5-base: 894
  google-bert/bert-base-german-cased: 440
  FacebookAI/xlm-roberta-base: 1130
