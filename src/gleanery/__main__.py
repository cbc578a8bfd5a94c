from gleanery.cli.main import main

main()
