"""Context-aware machine translation from monolingual documents (Petrick et al., 2023)."""
