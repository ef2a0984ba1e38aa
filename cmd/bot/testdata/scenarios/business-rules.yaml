about: Each rule of validate refuses its invoice, and only the good ones reach the ledger.
config: {ApprovalLimit: 1000, Currencies: 'EUR, USD'}
key: Invoice No
rows:
  - {Invoice No: INV-1, Vendor: Alder Paper Mill, Amount: 1000, Currency: EUR, Due Date: 2027-01-15}
  - {Invoice No: INV-2, Vendor: Cedar Freight, Amount: 1000.01, Currency: EUR, Due Date: 2027-01-15}
  - {Invoice No: INV-3, Vendor: Ginkgo Instruments, Amount: 73, Currency: JPY, Due Date: 2027-01-15}
  - {Invoice No: INV-4, Vendor: Hazel Cleaning, Amount: -20, Currency: EUR, Due Date: 2027-01-15}
  - {Invoice No: INV-5, Vendor: Ivy Print Shop, Amount: twelve, Currency: EUR, Due Date: 2027-01-15}
  - {Invoice No: INV-6, Vendor: Juniper Travel, Amount: 0.01, Currency: usd, Due Date: 2027-01-15}
results:
  - {step: post, outputs: {Receipt: R-1}}
expect:
  trace: O P1 P2 P3 P4 P5 P6 X
  job: {state: Successful, exit: 0}
  items:
    INV-1: {status: Successful}
    INV-2: {status: Business exception, code: OVER_LIMIT}
    INV-3: {status: Business exception, code: UNKNOWN_CURRENCY}
    INV-4: {status: Business exception, code: NOT_POSITIVE}
    INV-5: {status: Business exception, code: INVALID_DATA}
    INV-6: {status: Successful}
