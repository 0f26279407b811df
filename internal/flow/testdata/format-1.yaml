# Every action and option of format 1. Later versions must still read this file.
format: 1
name: Every step
start_url: ${BASE_URL}/shop
criterion: the page shows 'Order placed' and "Ada's receipt"

variables:
  BASE_URL: http://localhost:3000
  NAME:

steps:
  - click: link 'Details'
  - click: {role: button, name: Change, near: Anchor rope}
    double: true
  - click: Map
    right: true
    x: 12.5
    y: 40
  - click: link 'Terms'
    new_tab: true
    timeout: 20s
  - switch_tab: 1
  - close_tab: 2
  - close_tab
  - fill: textbox 'Name'
    value: ${NAME}
  - fill: {name: Card number, frame: Payment, nth: 2}
    value: "{{secret:CARD}}"
  - fill: Postcode
    value: 01234
  - select: combobox 'Size'
    value: Large
  - check: checkbox 'Gift wrap'
  - uncheck: Newsletter
  - press: Escape
  - press: Enter
    in: searchbox 'Search'
  - hover: link 'Products'
  - scroll: down
  - scroll: bottom
    in: Terms
  - drag: Task one
    to: Done
  - upload: Photo
    files: [front.png, back.png]
  - accept
  - accept: Ada
  - dismiss
  - navigate: /cart
  - navigate: /help
    new_tab: true
  - back
  - forward
  - reload
  - wait
  - wait: 500ms
  - wait_gone: Loading
  - wait_for: Total
    timeout: 30s
  - screenshot
  - screenshot:
    full_page: true
  - note: the cart is full
  - submit
  - submit: button 'Place order'

writes:
  - POST /cart/*
  - {method: POST, path: /ajax, action: save-draft}
  - method: POST
    host: api.example.com
    path: /graphql
    operation: PlaceOrder
    fields: [query, "items[]"]
