pytest_plugins = ["raygate.plugin"]
