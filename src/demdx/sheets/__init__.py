"""Reading CSV, TSV and workbooks as people save them, whatever they list."""
