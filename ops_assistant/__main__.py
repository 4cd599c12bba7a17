from ops_assistant.cli import main

main()
