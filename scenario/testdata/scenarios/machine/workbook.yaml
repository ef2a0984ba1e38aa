about: Rows come from a file, and one with a blank key is a business exception.
workbook: ../../invoices.csv
key: Invoice
faults:
  - {item: INV-3, do: business}
expect:
  trace: O P1 P3 X
  items:
    INV-1: {status: Successful}
    row 3: {status: Business exception, code: MISSING_KEY}
    INV-3: {status: Business exception}
