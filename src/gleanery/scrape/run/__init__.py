"""One run of a recipe, as a job that can be stopped and resumed. Start reading at `job`."""
