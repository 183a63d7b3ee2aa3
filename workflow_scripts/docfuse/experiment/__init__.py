"""From a config to jobs: tasks, models, systems, and the cells that each table needs."""
