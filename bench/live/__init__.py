"""The live path: what users wait for, with the default configuration and the time of the model included."""
