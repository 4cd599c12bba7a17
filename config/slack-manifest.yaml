# Create the app at https://api.slack.com/apps: Create New App, From a manifest.
# As it stands, it uses Socket Mode, which needs no public address. For HTTP, set
# socket_mode_enabled to false, and put your hub's address in the three commented lines.
display_information:
  name: ops-assistant
  description: Says why a service fails, and restarts it once you confirm.
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: ops-assistant
    always_online: true
  slash_commands:
    - command: /ops
      description: Ask about a host or a service
      usage_hint: why is api failing?
      # url: https://ops.example.com/slack/events
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - chat:write
      - commands
      - im:history
      - im:write
settings:
  socket_mode_enabled: true
  event_subscriptions:
    bot_events: [app_mention, message.im]
    # request_url: https://ops.example.com/slack/events
  interactivity:
    is_enabled: true
    # request_url: https://ops.example.com/slack/events
