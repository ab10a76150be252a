"""What differs between regress, classify, cluster, reduce and prepare."""
