---
machine:
  time:
    servers: [ntp.example.org]
