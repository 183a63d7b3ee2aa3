# The built-in tables. Each is written just as an entry of a config's `own_tables` is.

paper:
  table1:
    title: General translation quality
    rows: &main
      [baseline, no_lm, lm_pmi, lm_merging_module, lm_static, lm_on_the_fly, lm_learned, lm_rerank_pronouns,
       bt, bt+lm_static, bt+lm_on_the_fly, bt+lm_learned,
       &doc {system: doc_baseline, name: baseline}, &doc_static {system: doc_lm_static, name: lm_static},
       &doc_on_the_fly {system: doc_lm_on_the_fly, name: lm_on_the_fly},
       &doc_learned {system: doc_lm_learned, name: lm_learned},
       &doc_pronouns {system: doc_lm_rerank_pronouns, name: lm_rerank_pronouns}, &doc_bt {system: doc_bt, name: bt}]
    columns: [test:bleu, test:chrf, test:comet]
  table2:
    title: Document-targeted scores of generated translations
    rows: *main
    columns: [pronouns:pronoun_f1, professions:gender_acc, test:formality_f1]
  table3:
    title: Contrastive pronoun accuracy
    rows: [baseline, no_lm, lm_pmi, lm_merging_module, lm_static, lm_on_the_fly, lm_learned, lm_rerank_pronouns,
           bt, bt+lm_static, bt+lm_on_the_fly, bt+lm_learned, *doc]
    columns: [pronouns:contrastive_acc]
  table4:
    title: Time to prepare the scales and to translate the validation set
    rows: [lm_static, lm_on_the_fly, lm_learned]
    columns: [valid:preparation_minutes, valid:search_minutes]
    first_task_only: true
  table5:
    title: A small and a large LM alone, with the large one's tokenizer
    rows: [small_lm_alone, llama_alone]
    columns: [test:perplexity, ecommerce_test:perplexity, pronouns:contrastive_acc, professions:contrastive_acc]
    first_task_only: true
  table6:
    title: "Fusion with a small and a large LM: general translation quality"
    rows: &with_llm [baseline_llama_vocab, small_lm_static, small_lm_on_the_fly, llama_static, llama_on_the_fly]
    columns: [test:bleu, test:comet, ecommerce_test:bleu, ecommerce_test:comet]
    first_task_only: true
  table7:
    title: Learning restricted fusion scales
    rows: [baseline, {system: lm_static_restricted, label: "one scale, grid search"}, lm_learned_agnostic_valid,
           lm_learned_agnostic_synthetic, lm_learned_subword_valid,
           {system: lm_learned, name: lm_learned_subword_synthetic, label: "per subword, learned on synthetic"}]
    columns: ["-:lambda", valid:bleu, valid:comet, pronouns:pronoun_f1, professions:gender_acc]
    first_task_only: true
  table8:
    title: "Fusion with a small and a large LM: document-targeted scores"
    rows: *with_llm
    columns: [pronouns:pronoun_f1, professions:gender_acc, subtitles_test:formality_f1]
    first_task_only: true
  table9:
    title: Perplexity of sentence-level LMs trained on equal amounts of text
    rows: [sentence_lm_on_parallel, sentence_lm_on_mono]
    columns: [test:perplexity, pronouns:perplexity, professions:perplexity]
  table10:
    title: Training data
    rows: [{system: corpus_parallel, label: parallel, parallel: "-", mono: "-"},
           {system: corpus_mono, label: mono, parallel: "-", mono: "-"}]
    columns: [train:documents, train:sentences, train:words]
  table11: &analysis
    title: What is subtracted from the document LM
    rows: [baseline, no_lm, lm_shallow_fusion, lm_pmi,
           {system: lm_static, name: lm_static_ilm_separate, label: "LM minus ILM: separate"},
           lm_static_ilm_h0, lm_static_ilm_mini_self_attention]
    columns: [valid:bleu, valid:comet, pronouns:pronoun_f1, professions:gender_acc]
    first_task_only: true
  table12:
    <<: *analysis
    title: Restricting the fusion scales
    rows: [baseline, no_lm, {system: lm_static, name: lm_static_unrestricted, label: "static, unrestricted"},
           lm_static_restricted, lm_on_the_fly_unrestricted,
           {system: lm_on_the_fly, name: lm_on_the_fly_restricted, label: "on-the-fly, restricted"},
           lm_learned_unrestricted, {system: lm_learned, name: lm_learned_restricted, label: "learned, restricted"}]
  table13:
    <<: *analysis
    title: Variants of back-translation
    rows: [baseline, {system: bt_sentences, name: bt}, bt_no_pseudo_documents,
           {system: bt, parallel: pseudo-doc, label: "back-translated documents, pseudo-documents"}]

# The paper lacks these, and they are built only when asked for. ABLATED stands for the config's `ablation.testset`.
others:
  before_after:
    title: The translation model before and after fusion
    rows: [baseline, lm_on_the_fly, lm_static]
    columns: [test:bleu, test:chrf, test:comet, test:pronoun_f1, test:formality_f1]
  rivals:
    title: Other ways to use monolingual documents
    rows: [baseline, lm_static, lm_on_the_fly, bt, noisy_channel, doc_repair, cache_lm]
    columns: [test:bleu, test:chrf, test:comet, test:pronoun_f1, test:formality_f1, test:rc, pronouns:pronoun_f1,
              "-:building_minutes", test:search_minutes]
  discourse:
    title: Discourse metrics
    rows: [baseline, lm_static, lm_on_the_fly, bt, noisy_channel, doc_repair, cache_lm, *doc]
    columns: [test:apt, test:auto_prf, test:act, test:rc, test:lc, test:consistency, test:document_bleu,
              test:comet_context]
  context_ablation:
    title: True, shuffled, fixed and no context
    rows: [baseline, lm_pmi, lm_merging_module, lm_static, lm_on_the_fly, lm_learned, lm_rerank_pronouns,
           bt, bt+lm_static, bt+lm_on_the_fly, bt+lm_learned,
           *doc, *doc_static, *doc_on_the_fly, *doc_learned, *doc_pronouns, *doc_bt, noisy_channel, doc_repair, cache_lm]
    columns:
      - ABLATED+true:bleu
      - {testset: ABLATED+shuffled, metric: bleu, against: ABLATED+true}
      - {testset: ABLATED+fixed, metric: bleu, against: ABLATED+true}
      - {testset: ABLATED+none, metric: bleu, against: ABLATED+true}
      - ABLATED+true:pronoun_f1
      - {testset: ABLATED+shuffled, metric: pronoun_f1, against: ABLATED+true}
      - {testset: ABLATED+fixed, metric: pronoun_f1, against: ABLATED+true}
      - {testset: ABLATED+none, metric: pronoun_f1, against: ABLATED+true}
      - ABLATED+true:context_gain
    first_task_only: true
  strategies:
    title: How much context, and whose
    rows: [lm_on_the_fly, lm_one_sentence, lm_last_sentence, lm_full_segment, lm_reference,
           *doc, doc_one_sentence, doc_own_output, doc_full_segment, doc_reference]
    columns: [test:bleu, test:pronoun_f1, test:formality_f1, pronouns:pronoun_f1, test:search_minutes]
    first_task_only: true
  architectures:
    title: Context-aware architectures beside fusion
    rows: [baseline, baseline_longer, lm_static, lm_on_the_fly, doc_baseline, noise_encoder, gated_encoder,
           sequential_attention, parallel_attention, han, flat, continuous_cache, topic_cache, selected_context,
           han+lm_on_the_fly]
    columns:
      - test:bleu
      - test:chrf
      - test:comet
      - test:pronoun_f1
      - test:formality_f1
      - test:rc
      - pronouns:contrastive_acc
      - pronouns+shuffled:contrastive_acc
      - ABLATED+true:bleu
      - {testset: ABLATED+shuffled, metric: bleu, against: ABLATED+true}
      - {testset: ABLATED+fixed, metric: bleu, against: ABLATED+true}
      - ABLATED+true:context_gain
      - {testset: ABLATED+shuffled, metric: context_gain, against: ABLATED+true}
      - "-:parameters"
      - "-:building_minutes"
      - test:search_minutes
    first_task_only: true
