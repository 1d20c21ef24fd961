ledge_library(importers USES models configs)
