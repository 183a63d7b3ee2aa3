# The built-in systems. Each is written just as an entry of a config's `own_systems` is.

paper:
  baseline: {label: baseline, mono: none, baseline: null}
  no_lm: {label: "control: tuned TM scale, no LM", mono: none, scales: {kind: grid}}
  lm_pmi: {label: LM minus LM without context, lm: lm, ilm: no-context, scales: {kind: grid}}
  lm_merging_module: {label: merging module (approximation), lm: lm, ilm: no-context, scales: {kind: merging}}
  lm_static: &static {label: "LM: static", lm: lm, ilm: ilm, scales: {kind: grid}}
  lm_on_the_fly: &on_the_fly {label: "LM: on-the-fly", lm: lm, ilm: ilm, scales: {kind: on-the-fly}}
  lm_learned: &learned {label: "LM: learned", lm: lm, ilm: ilm, scales: {kind: learned}}
  lm_rerank_pronouns: &pronouns {label: "LM: re-rank pronouns", lm: lm, method: pronoun-reranking}

  # Back-translation (section 5).
  bt: {label: back-translation, tm: tm_bt}
  bt+lm_static: {<<: [&bt {tm: tm_bt, ilm: ilm_bt, baseline: bt}, *static], label: "+ LM: static"}
  bt+lm_on_the_fly: {<<: [*bt, *on_the_fly], label: "+ LM: on-the-fly"}
  bt+lm_learned: {<<: [*bt, *learned], label: "+ LM: learned"}

  # Trained on parallel documents.
  doc_baseline: &doc_baseline {label: document-level baseline, parallel: doc, mono: none, tm: tm_doc}
  doc_lm_static: {<<: [&doc {tm: tm_doc, parallel: doc, baseline: doc_baseline}, *static]}
  doc_lm_on_the_fly: {<<: [*doc, *on_the_fly]}
  doc_lm_learned: {<<: [*doc, *learned]}
  doc_lm_rerank_pronouns: {<<: [*doc, *pronouns]}
  doc_bt: {<<: *doc, label: back-translation, tm: tm_doc_bt}

  # The analyses of the appendix.
  lm_static_restricted: {<<: *static, label: "static, restricted", scales: {kind: grid, restricted: true}}
  lm_on_the_fly_unrestricted:
    {<<: *on_the_fly, label: "on-the-fly, unrestricted", scales: {kind: on-the-fly, restricted: false}}
  lm_learned_unrestricted: {<<: *learned, label: "learned, unrestricted", scales: {kind: learned, restricted: false}}
  lm_learned_agnostic_valid:
    {<<: *learned, label: "one scale, learned on valid", scales: {kind: learned, per_subword: false, data: valid}}
  lm_learned_agnostic_synthetic:
    {<<: *learned, label: "one scale, learned on synthetic", scales: {kind: learned, per_subword: false}}
  lm_learned_subword_valid: {<<: *learned, label: "per subword, learned on valid", scales: {kind: learned, data: valid}}
  lm_shallow_fusion: {<<: *static, label: "LM, nothing subtracted", ilm: null}
  lm_static_ilm_h0: {<<: *static, label: "LM minus ILM: h = 0", ilm: zero}
  lm_static_ilm_mini_self_attention: {<<: *static, label: "LM minus ILM: mini self-attention", ilm: ilm_mini}
  bt_sentences: {label: back-translated sentences, mono: sent, tm: tm_bt_sentences}
  bt_no_pseudo_documents: {label: back-translated documents, tm: tm_bt_no_pseudo_documents}
  sentence_lm_on_parallel: {label: parallel data, mono: none, baseline: null, tm: null, lm: lm_on_parallel}
  sentence_lm_on_mono:
    {label: monolingual data, parallel: "-", mono: sent, baseline: sentence_lm_on_parallel, tm: null, lm: lm_on_mono}

# A config may define its own systems under the names below, but not under those above.
others:
  # Section 6.4.4. These keep the paper's names, whichever large LM is used.
  small_lm_alone: {label: small LM, parallel: "-", baseline: null, tm: null, lm: lm_llm}
  llama_alone: {label: large LM, parallel: "-", baseline: small_lm_alone, tm: null, lm: llm}
  baseline_llama_vocab: {label: baseline, mono: none, baseline: null, tm: tm_llm, beam: 4}
  small_lm_static:
    <<: [&llm {tm: tm_llm, lm: lm_llm, ilm: ilm_llm, beam: 4, baseline: baseline_llama_vocab}, *static]
    label: "small LM: static"
  small_lm_on_the_fly: {<<: [*llm, *on_the_fly], label: "small LM: on-the-fly"}
  llama_static: {<<: [*llm, *static], label: "large LM: static", lm: llm}
  llama_on_the_fly: {<<: [*llm, *on_the_fly], label: "large LM: on-the-fly", lm: llm}

  # The rival methods and context strategies of Abdul Rauf & Yvon's survey.
  noisy_channel: {label: noisy-channel re-ranking, lm: lm, method: noisy-channel}
  doc_repair: {label: DocRepair, method: doc-repair}
  cache_lm: {label: cache LM, mono: none, lm: cache, ilm: zero, scales: {kind: grid, restricted: true}}
  lm_one_sentence: &lm {<<: *on_the_fly, baseline: lm_on_the_fly, label: one sentence of context, context: {target: 1}}
  lm_last_sentence: {<<: *lm, label: last sentence, context: {strategy: last-sentence}}
  lm_full_segment: {<<: *lm, label: full segment, context: {strategy: full-segment}}
  lm_reference: {<<: *lm, label: reference context, context: {strategy: reference}}
  doc_one_sentence: &tm
    {<<: *doc_baseline, baseline: doc_baseline, label: one sentence of context, context: {source: 1, target: 1}}
  doc_own_output: {<<: *tm, label: own output, context: {strategy: own-output}}
  doc_full_segment: {<<: *tm, label: full segment, context: {strategy: full-segment}}
  doc_reference: {<<: *tm, label: reference context, context: {strategy: reference}}

  # The survey's context-aware architectures, which are trained in a second step from the baseline.
  baseline_longer: {label: "control: baseline, trained longer", mono: none, tm: tm_longer}
  noise_encoder: {<<: &built {parallel: doc, mono: none}, label: "control: noise encoder", tm: tm_noise_encoder}
  gated_encoder: {<<: *built, label: gated encoder, tm: tm_gated_encoder}
  sequential_attention: {<<: *built, label: sequential attention, tm: tm_sequential_attention}
  parallel_attention: {<<: *built, label: parallel attention, tm: tm_parallel_attention}
  han: {<<: *built, label: hierarchical attention, tm: tm_han}
  flat: {<<: *built, label: flat transformer, tm: tm_flat}
  continuous_cache: {<<: *built, label: continuous cache, tm: tm_continuous_cache}
  topic_cache: {<<: *built, label: topic cache, tm: tm_topic_cache}
  selected_context: {<<: *built, label: selected context, tm: tm_selected_context}
  han+lm_on_the_fly:
    {<<: *on_the_fly, label: "hierarchical attention + LM: on-the-fly", parallel: doc, tm: tm_han, baseline: han}
