# Synthetic documents in which only an earlier sentence tells the right translation: a positive control.
experiment: demo
tasks: [demo]

task_settings:
  demo:
    source_language: en
    target_language: de
    planted: {parallel: 1500, mono: 3000, valid: 36, test: 60, pronouns: 420, professions: 120}
    parallel:
      - files: {source: {generated: parallel.en}, target: {generated: parallel.de}}
    mono:
      - files: {target: {generated: mono.de}}
    held_out: 150
    testsets:
      valid:
        files: {source: {generated: valid.en}, target: {generated: valid.de}}
      test:
        files: {source: {generated: test.en}, target: {generated: test.de}}
      pronouns: &pronouns
        format: contrapro
        files:
          items: {generated: pronouns.json}
          source: {generated: pronouns.text.en}
          target: {generated: pronouns.text.de}
          source_context: {generated: pronouns.context.en}
          target_context: {generated: pronouns.context.de}
      shuffled:
        <<: *pronouns
        shuffle_context: true
      professions:
        format: mt-geneval
        files:
          source: {generated: professions.en}
          target: {generated: professions.original.de}
          flipped: {generated: professions.flipped.de}
    vocabulary: {size: 1400}
    recipes:
      tm: &small
        layers: 2
        width: 64
        feed_forward: 128
        heads: 4
        pre_norm: true
        dropout: 0
        batch: 384
        updates: 800
        learning_rate: 0.01
        warmup: 100
        linear_decay: true
        clip_norm: 1
        checkpoint_every: 200
      lm: {<<: *small, batch: 512, updates: 2000, learning_rate: 0.007}
      document_tm: {updates: 1000}
      ilm: {updates: 500}
    back_translation: {max_sentences: 10500}

tuning:
  mode: racing
  beam: 4
  on_the_fly_unrestricted: {tm: [0, 0.5, 1], lm: [0, 0.5, 1], ilm: [0, 0.5, 1]}
  learning: {updates: 150, batch: 1024, learning_rate: 0.02}
  merging_module: {updates: 200, batch: 512, learning_rate: 0.005}
  merging_documents: 200
  mini_self_attention: {updates: 300, batch: 384, learning_rate: 0.01}

own_tables:
  planted:
    title: Generated pronouns that are right, where chance is 33.3
    rows: [baseline, lm_static, lm_on_the_fly]
    columns: ["pronouns:pronoun_acc", "shuffled:pronoun_acc", "test:bleu"]
  controls:
    title: Every system on the planted pronouns, where chance is 33.3
    rows: [baseline, no_lm, bt_sentences, lm_shallow_fusion, lm_pmi, lm_merging_module, lm_static, lm_static_restricted,
           lm_static_ilm_h0, lm_static_ilm_mini_self_attention, lm_on_the_fly, lm_on_the_fly_unrestricted, lm_learned,
           lm_learned_unrestricted, lm_learned_subword_valid, lm_learned_agnostic_synthetic, lm_learned_agnostic_valid,
           lm_rerank_pronouns, bt, bt_no_pseudo_documents, bt+lm_static, bt+lm_on_the_fly, bt+lm_learned, doc_baseline,
           doc_lm_static, doc_lm_on_the_fly, doc_lm_learned, doc_lm_rerank_pronouns, doc_bt]
    columns: ["pronouns:contrastive_acc", "pronouns:pronoun_f1", "pronouns:bleu"]

report: [planted, table1, table2, table3]
