"""Train and evaluate the models that discovery runs on."""
