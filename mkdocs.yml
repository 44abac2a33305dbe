site_name: sklearn_textrep
site_description: Text representations for Chinese and English, as scikit-learn transformers
strict: true

theme:
  name: readthedocs
  highlightjs: false # It would load from a CDN.

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            inherited_members: true
            merge_init_into_class: true
            filters: ["!^_", "^__(call|getitem|contains)__$"]
            show_root_heading: true
            show_root_full_path: false
            show_bases: false
            show_source: false

nav:
  - index.md
  - Start:
      - classifying.md
      - choosing.md
      - few-labels.md
      - tables.md
      - input.md
      - from-scikit-learn.md
      - other-tools.md
  - Chinese:
      - tokenizer.md
      - traditional-chinese.md
      - new-words.md
      - from-jieba.md
      - 从评论表格到分类器: zh/classifier.md
  - Methods:
      - vectorizers.md
      - sequences.md
      - search.md
      - keywords.md
      - language-model.md
      - word-vectors.md
      - contextual.md
  - In production:
      - saving.md
      - scaling.md
      - dask.md
      - performance.md
  - API reference:
      - api/vectorizers.md
      - api/vectors.md
      - api/retrieval.md
      - api/tools.md
  - Development:
      - architecture.md
      - contributing.md
