---
rack: b2
