# A config in the spelling of format version 1 that plans every kind of job. It is only planned, never run.
experiment: all
tasks: [a, b]
comet: Unbabel/wmt22-comet-da
seeds: {lm: [1, 2]}
data:
  talks: {url: "http://127.0.0.1/talks.tsv", md5: 67e3beca15e69fe3d36de149da0a96df}
task_settings:
  a:
    source_language: en
    target_language: de
    planted: {parallel: 120, mono: 120, valid: 12, test: 12, pronouns: 60, professions: 24}
    parallel:
      - {format: tsv, files: {text: {data: talks}}, columns: {source: 1, target: 2}}
    mono:
      - files: {target: {generated: mono.de}}
    exclude: [test]
    testsets:
      valid: {files: {source: {generated: valid.en}, target: {generated: valid.de}}}
      test: {files: {source: {generated: test.en}, target: {generated: test.de}}, shards: 2}
      pronouns:
        format: contrapro
        without_sample: 6
        files:
          items: {generated: pronouns.json}
          source: {generated: pronouns.text.en}
          target: {generated: pronouns.text.de}
          source_context: {generated: pronouns.context.en}
          target_context: {generated: pronouns.context.de}
      professions:
        format: mt-geneval
        files:
          source: {generated: professions.en}
          target: {generated: professions.original.de}
          flipped: {generated: professions.flipped.de}
    recipes: {lm: {patience: 3}}
    windows: {tm_ahead: {source: 1, target: 0, following: true}}
    models:
      llm: {huggingface: HuggingFaceTB/SmolLM2-135M, running_text: true}
    back_translation: {shards: 2, precision: int8}
  b:
    source_language: en
    target_language: it
    parallel: [&talks {format: tsv, files: {text: {data: talks}}}]
    testsets: {valid: *talks, test: *talks}
tuning: {mode: racing, shards: 2, documents: 5, noisy_channel: {candidates: 6, paths: 3}}
own_systems:
  nbest: {lm: lm, ilm: ilm, rerank: true, scales: {kind: grid}}
  fused_pronouns: {lm: lm, ilm: ilm, rerank_pronouns: true, scales: {kind: static, values: [1, 0.3, 0.3]}}
  channel: {lm: llm, beam: 3, scales: {kind: noisy-channel}}
  repaired: {tm: tm_bt_sentences, repair: doc_repair}
  ahead: {tm: tm_ahead, context: {following: false}}
  contrasted:
    lm: llm
    ilm: ilm
    scales: {kind: grid, testset: pronouns, metric: contrastive_acc, points: [[1, 1, 1], [1, 2, 2]]}
