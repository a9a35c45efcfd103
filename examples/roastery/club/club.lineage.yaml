# The tasting club keeps its records in files, which an agent can profile: see docs/agents.md. Everyone in them is made up.
elements:
  - name: Tasting club
    contains:
      - name: Subscribers
        file: data/subscribers.csv
        contains: [{ name: SubscriberId }, { name: FullName }, { name: Contact }, { name: Account }, { name: Plan }]
      - name: Shipments
        file: data/shipments.csv
        contains: [{ name: Recipient }, { name: Grams }, { name: Rating }]
      - name: Mailing list
        from: [Subscribers]
        contains:
          - { name: Greeting, from: [Subscribers.FullName] }
          - { name: Send to, from: [Subscribers.Contact] }
          - { name: Mail provider, from: [Subscribers.Contact] }
      - name: Tasting invitations
        kind: report
        contains:
          - { name: Guest, from: [Mailing list.Greeting] }
          - { name: Address, from: [Mailing list.Send to] }
      - name: Direct debits
        kind: report
        contains:
          - { name: Payer, from: [Subscribers.FullName] }
          - { name: Debited account, from: [Subscribers.Account] }
          - { name: Tariff, from: [Subscribers.Plan] }
      - name: Newsletter reach
        kind: dashboard
        contains: [{ name: Provider, from: [Mailing list.Mail provider] }]
      - name: Club ratings
        kind: dashboard
        contains: [{ name: Stars, from: [Shipments.Rating] }]
      - { name: Club overview, kind: dashboard, from: [Newsletter reach, Club ratings] }
