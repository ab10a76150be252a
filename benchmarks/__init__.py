"""Time mlcli beside the scikit-learn script that does the same work."""
