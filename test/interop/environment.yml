# The Python frameworks. `npm run install:interop` puts them in node_modules/.python.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - langchain=1.2.13
  - langchain-core=1.2.20
  - langgraph=1.1.3
  - langgraph-checkpoint=4.0.1
  - langgraph-prebuilt=1.0.8
