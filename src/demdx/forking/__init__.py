"""Starting jobs as copies of one process, so that a run imports each library once."""
