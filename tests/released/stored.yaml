# The experiment in version1.tar.xz: tiny random models, and a system for each method and each kind of scales.
experiment: stored
tasks: [t]
task_settings:
  t:
    source_language: en
    target_language: de
    models: {tm: models/tm, lm: models/lm, ilm: models/ilm, backward: models/backward, doc_repair: models/doc_repair}
    parallel: [[valid.en, valid.de]]
    testsets:
      valid: [valid.en, valid.de]
      test: [test.en, test.de]
      items: {format: contrastive, files: {items: items.jsonl}}
decoding: {beam: 3, max_length_ratio: 1, max_length_extra: 3}
tuning:
  grid: {tm: [1], lm: [0.3, 0.6], ilm: [0.3]}
  learning: {updates: 5, batch: 64}
  merging_module: {updates: 5, batch: 64}
  noisy_channel: {candidates: 3, paths: 2, forward: [1, 5], backward: [1], length: [0.2]}
own_systems:
  nbest: {lm: lm, ilm: ilm, rerank: true, scales: {kind: grid}}
  channel: {lm: lm, scales: {kind: noisy-channel}}
  repaired: {repair: doc_repair}
  pronouns: {lm: lm, rerank_pronouns: true}
own_tables:
  stored:
    title: Every method
    rows: [baseline, lm_static, lm_on_the_fly, lm_learned_subword_valid, lm_merging_module, nbest, channel, repaired, pronouns]
    columns: ["test:chrf", "items:contrastive_acc", "items:context_gain"]
