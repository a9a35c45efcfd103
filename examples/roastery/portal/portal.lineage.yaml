# The wholesale portal's dashboards are built in a tool that has no reader, so their lineage is stated here.
elements:
  - name: Portal
    contains:
      - { name: Warehouse, kind: connection, dialect: tsql, server: warehouse, database: DW }
      - name: Weekly weight
        connection: Warehouse
        sql: |
          SELECT OrderDate, Product, SUM(Kilograms) AS Kilograms
          FROM mart.Sales
          GROUP BY OrderDate, Product
      - name: Harvests
        file: //files/buying/harvests.csv
        contains: [{ name: Origin }, { name: Tonnes }]
      - name: Supply and demand
        from: [Weekly weight, Harvests]
        contains:
          - { name: Demand, from: [Weekly weight.Kilograms] }
          - { name: Supply, from: [Harvests.Tonnes] }
      - { name: Roasting mart, kind: mart_folder, details: { extract: "Whole, 38,000 rows" } }
      - name: Refresh the mart
        kind: job
        reads: [Supply and demand]
        writes: [Roasting mart]
        details: { last trigger: "2026-11-02T05:00:00Z" }
      - { name: Mart copy, from: [Roasting mart] }
      - { name: Demand forecast, kind: experiment, from: [Mart copy] }
      - name: Roasting plan
        kind: dashboard
        linksTo: [Buying]
        details: { url: "https://portal.example.com/dashboards/roasting-plan" }
        contains:
          - name: Kilograms by week
            kind: visual
            filteredBy: [Weekly weight.Product]
            contains: [{ name: Demand, from: [Supply and demand.Demand] }]
      - { name: Buying, kind: dashboard, from: [Demand forecast] }
      - { name: Coffee prices, kind: web_page, details: { url: "https://prices.example.com" } }
      - { name: Morning overview, kind: dashboard, from: [Roasting plan, Buying, Coffee prices] }

  - name: Web Report Studio
    contains:
      - name: Customer map
        kind: map
        connection: Warehouse
        table: mart.Customers
        contains:
          - { name: Name, kind: data_item }
          - { name: Segment, kind: data_item }
          - { name: Export only, kind: filter, from: [mart.Customers.Market] }
      - name: Export customers
        kind: report
        contains:
          - name: List
            kind: section
            filteredBy: [Export only]
            contains: [{ name: Customer, from: [Customer map.Name] }]
      - name: Segments
        kind: dashboard
        contains: [{ name: Segment, from: [Customer map.Segment] }]
