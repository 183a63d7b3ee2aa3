# What `--preset` and `api.load_preset` stand for. docs/context.md has the measurements that chose these models.

presets:
  en-de: &en_de
    tm: google-t5/t5-small
    method: {kind: revision, masked_lm: FacebookAI/xlm-roberta-base}
    search: {beam: 4}
  en-fr: *en_de

megabytes:
  google-t5/t5-small: 244
  FacebookAI/xlm-roberta-base: 1130
