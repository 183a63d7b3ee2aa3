about: English to French.
