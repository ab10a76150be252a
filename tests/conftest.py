from mlcli.core.process import take_over

take_over()
