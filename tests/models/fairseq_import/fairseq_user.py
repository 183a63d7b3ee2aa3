"""Runs in fairseq's environment, without docfuse: trains a model as a user would, and prints fairseq's answers."""

import json
import sys
from pathlib import Path

import torch
from fairseq import checkpoint_utils
from fairseq.sequence_generator import SequenceGenerator
from fairseq_cli import preprocess, train

SIZES = {"layers": 1, "embed-dim": 32, "ffn-embed-dim": 48, "attention-heads": 2}
TRAINING = "--optimizer=adam --lr=0.005 --max-tokens=400 --max-update=80 --cpu --num-workers=0 --log-format=none"


def command(program, *arguments):
    sys.argv = ["fairseq", *map(str, arguments)]
    program.cli_main()


@torch.no_grad()
def answers(folder):
    (model,), _, task = checkpoint_utils.load_model_ensemble_and_task([str(folder / "checkpoint_last.pt")])
    task.load_dataset("valid")
    greedy = SequenceGenerator([model.eval()], task.target_dictionary, beam_size=1, max_len_b=14)
    for example in task.dataset("valid"):
        batch = task.dataset("valid").collater([example])
        log_probs = model.get_normalized_probs(model(**batch["net_input"]), log_probs=True)
        found = greedy.generate([model], batch)[0][0]["tokens"]
        score = log_probs.gather(2, batch["target"][..., None]).double().sum().item()
        yield score, task.target_dictionary.string(found, "sentencepiece")


if __name__ == "__main__":
    torch.set_num_threads(1)
    folder, joint = Path(sys.argv[1]), sys.argv[2] == "joint"
    text = [f"--trainpref={folder}/train", f"--validpref={folder}/valid", f"--destdir={folder}"]
    command(preprocess, "--source-lang=en", "--target-lang=de", *text, *["--joined-dictionary"] * joint)
    sizes = [f"--{side}-{name}={value}" for side in ("encoder", "decoder") for name, value in SIZES.items()]
    options = [*sizes, *TRAINING.split(), *["--share-all-embeddings"] * joint, "--no-epoch-checkpoints"]
    command(train, folder, "--arch=transformer_iwslt_de_en", f"--save-dir={folder}", *options)
    found = list(answers(folder))
    (folder / "answers.json").write_text(json.dumps(found))
