"""Support vector machines. Start at `svm.py`."""
