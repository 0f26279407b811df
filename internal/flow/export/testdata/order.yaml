# yaml-language-server: $schema=https://raw.githubusercontent.com/theseus/theseus/main/docs/flow.schema.json
format: 1
name: Place an order
start_url: ${FLOW_BASE_URL}/shop?token=${FLOW_TOKEN}
device: phone
criterion: [{any: [Order placed, Thanks]}, {not: Error}]

variables:
  FLOW_BASE_URL: http://localhost:3000
  FLOW_TOKEN: # a part of an address, which the run did not keep
  FLOW_NAME: # 12 characters given to textbox 'Name'
  FLOW_SIZE: # 5 characters given to combobox 'Size'
  FLOW_ANSWER: # 10 characters given to a prompt

steps:
  - navigate: /cart
  - click: {role: button, name: Change, nth: 1}
  - fill: textbox 'Name'
    value: ${FLOW_NAME}
  - select: combobox 'Size'
    value: ${FLOW_SIZE}
  - check: checkbox 'Gift wrap'
  - uncheck: switch 'News'
  - fill: textbox 'Coupon'
    value: ""
  - fill: {role: textbox, name: PIN, frame: Pay}
    value: "{{secret:PIN}}"
  - wait_for: Hello, ${FLOW_NAME}
    timeout: 20s
  - click: "link '\"); steal(`$${HOME}`) // \\ '''\u202e\x1b[2J </script> #{x}: é'"
  - close_tab
  - submit: button 'Order for ${FLOW_NAME}'
  - accept: ${FLOW_ANSWER}

writes:
  - method: POST
    path: /orders/:param
    fields: [name, gift]
