"""Tables, figures, scores.tsv and the report: views of stored scores."""
