start_url: ${SITE}/help
criterion: [Order placed with name size gift in L, card 007]
steps:
  - navigate: /
  - back
  - wait_for: Ask us
  - forward
  - reload
  - click: {role: button, name: Change, near: Anchor rope}
  - click: {name: Change, nth: 2}
    double: true
  - hover: Options
  - click: button 'Options'
    right: true
  - click: Rename
  - accept: Skiff
  - click: Reset
  - dismiss
  - click: Load
  - click: Late
  - wait_gone: Loading
  - wait_for: rope; bell; bell; twice; hover; menu; named Skiff; reset false; late;
  - click: link 'Help'
  - wait_for: Ask us
  - switch_tab: 1
  - close_tab: 2
  - click: {role: text, name: Harbour, nth: 2}
  - drag: Task one
    to: Done pile
  - fill: {name: Name, frame: Payment}
    value: 007
  - fill: textbox 'Name'
    value: ${NAME}
  - press: Escape
    in: textbox 'Name'
  - select: Size
    value: Large
  - check: Gift wrap
  - uncheck: Newsletter
  - upload: Photo
    files: [boat.txt]
  - wait_for: second harbour; dropped task; card 007; escape; boat.txt;
  - scroll: down
  - wait_for: scrolled
  - click: Far away
  - wait
  - wait: 10ms
  - screenshot
  - note: ready to order
  - submit
writes:
  - method: POST
    path: /orders/*
    fields: [name, size, gift]
