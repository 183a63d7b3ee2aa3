"""Tables, figures and the report. This package takes plain data; `workflow.overview` gathers it from the plan."""
