about: English to German.
