from mlcli.core.parallel import hold_blas_at_one_thread

hold_blas_at_one_thread()
