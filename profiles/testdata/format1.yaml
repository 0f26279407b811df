# Every key of format 1. Later versions must go on reading this file.
format: 1
origins: [https://shop.example.com, https://api.example.com:8443]
writes: blocked
allow:
  - https://shop.example.com/api/search
  - url: https://shop.example.com/ajax
    methods: [POST]
    fields: {action: query-attachments}
  - url: https://shop.example.com/wiki
    present: ["do[preview]"]
    absent: [minor]
block:
  - https://shop.example.com/cron/**
graphql:
  - https://api.example.com:8443/graphql
replies:
  - url: https://shop.example.com/api/orders
    status: 201
    type: application/json
    body: {id: 7, state: placed}
  - url: https://shop.example.com/checkout
    status: 303
    location: /thanks
boundary:
  - https://*.pay.example.com/**
egress:
  allow: [cdn.example.com, "10.0.0.5:8080"]
  deny: ["*.ads.example.com"]
  default: deny
forbidden_text: [Buy now, Send Invoice]
secrets:
  - SHOP_PASSWORD
  - {name: SHOP_CODE, field: any}
caps: {max_turns: 60, max_wall_clock_sec: 1200}
