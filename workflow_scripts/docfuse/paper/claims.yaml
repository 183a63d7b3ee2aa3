# The paper's claims. `Claim` in claims.py explains the keys.

- text: Subtracting the internal LM helps
  system: lm_static
  rivals: [lm_shallow_fusion]
  measures: [[valid, bleu], [pronouns, pronoun_f1]]
  first_task_only: true

- text: On-the-fly scales, which need no tuning, match grid search
  system: lm_on_the_fly
  rivals: [lm_static]
  equals: true

- text: Back-translation beats fusion
  system: bt
  rivals: [lm_static, lm_on_the_fly, lm_learned]

- text: Back-translation and fusion combine
  system: bt+lm_on_the_fly
  rivals: [bt]

- text: Parallel documents beat all methods without them
  system: doc_baseline
  rivals: [lm_static, lm_on_the_fly, lm_learned, bt, bt+lm_static, bt+lm_on_the_fly, bt+lm_learned]
  measures: [[pronouns, pronoun_f1]]

- text: Contrastive gains overstate generated ones
  system: lm_on_the_fly
  rivals: [baseline]
  measures: [[pronouns, contrastive_acc]]
  minus: [pronouns, pronoun_f1]

- text: A large LM helps more than a small one
  system: llama_static
  rivals: [small_lm_static]
  first_task_only: true
