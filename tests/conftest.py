from mlcli.core.process import allow_pyarrow, take_over

take_over()
allow_pyarrow()  # as in a program that calls mlcli
