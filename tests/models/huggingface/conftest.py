from functools import cache

import pytest

import tiny


@pytest.fixture(scope="session")
def pretrained(tmp_path_factory, sentences):
    """From a family's name to the folder of a small random model of it."""
    folder, english, german = tmp_path_factory.mktemp("pretrained"), sentences[:1200:2], sentences[1:1200:2]

    @cache
    def make(family):
        if family in ("llama", "gpt2", "gemma2"):
            return tiny.language_model(folder / family, family, german)
        return tiny.translation_model(folder / family, family, english, german)

    return make
