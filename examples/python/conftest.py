pytest_plugins = ["mini_broker.pytest_bdd"]
