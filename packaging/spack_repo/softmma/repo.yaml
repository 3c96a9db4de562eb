repo:
  namespace: softmma
  api: v2.0
