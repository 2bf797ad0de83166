from settled.cli.main import main

main()
