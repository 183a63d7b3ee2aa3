"""Starting the workflow: finding its files, and the conda and package that its rules run."""
