# A mapping file: OASIS-1, joined to a table of cortical thickness with a row for each scan.
extends: oasis1
join:
  - file: antsThickness.csv
    id: {column: Subject, pattern: '^OAS1_\d+'}
    visit: {column: Subject, pattern: '_MR(\d+)'}
    extra:
      thickness: [left.*, right.*]
