"""BConTrasT's customer service dialogues: one JSON file, always English and German."""

from docfuse.formats.base import ONE_FILE, Format, Reading, Rows, UserError, suffixes
from docfuse.formats.plumbing.text import read_json_file


def read(reading: Reading) -> Rows:
    """Yield English-German pairs. A turn's `source` is English if the agent speaks, and German if the customer does."""
    file = reading.files["text"]
    try:
        for dialogue, turns in read_json_file(file, reading.encoding).items():
            for turn in turns:
                pair = (turn["source"] + "", turn["target"] + "")  # a null or a number is a TypeError
                yield dialogue, {"agent": pair, "customer": pair[::-1]}[turn["speaker"]]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(
            f"{file} is not in the bcontrast format: JSON that maps each dialogue to its turns, "
            "each with `speaker` (agent or customer), `source` and `target`. For an object a line, the format is jsonl"
        ) from error


FORMAT = Format("bcontrast", ONE_FILE, read, recognises=lambda name: ".json" in suffixes(name), languages=("en", "de"))
