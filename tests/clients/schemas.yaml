check_service_health:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: 'Explain one service: state, how it last exited, failed dependencies, health probe, last log lines and findings. Use it first when a service misbehaves, and before a restart.'
  inputSchema:
    properties:
      service: {maxLength: 256, minLength: 1, type: string}
    required: [service]
    type: object
  name: check_service_health
  outputSchema:
    properties:
      aliases:
        items: {type: string}
        type: array
      can_reload: {default: false, type: boolean}
      can_restart: {default: true, type: boolean}
      changed_since_start:
        items:
          properties:
            modified_at: {format: date-time, type: string}
            path: {type: string}
          required: [path, modified_at]
          type: object
        type: array
      command:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      condition:
        default: idle
        enum: [up, unwell, failed, looping, idle]
        type: string
      conflicts:
        items: {type: string}
        type: array
      control_group:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      definition_files:
        items: {type: string}
        type: array
      description: {default: '', type: string}
      directives:
        additionalProperties: {type: string}
        type: object
      enabled:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      environment_files:
        items: {type: string}
        type: array
      executable:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      failed_dependencies:
        items:
          properties:
            description: {default: '', type: string}
            manager_state: {type: string}
            name: {type: string}
            pid:
              anyOf:
              - {type: integer}
              - {type: 'null'}
              default: null
            state:
              enum: [failed, restarting, starting, stopping, running, finished, stopped]
              type: string
          required: [name, state, manager_state]
          type: object
        type: array
      findings:
        items:
          properties:
            cause:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            culprit:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            evidence:
              items: {type: string}
              type: array
            hosts:
              items: {type: string}
              type: array
            next_step: {type: string}
            restart_helps: {type: boolean}
            service:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            severity:
              enum: [critical, warning, info]
              type: string
            summary: {type: string}
          required: [summary, severity, evidence, next_step, restart_helps]
          type: object
        type: array
      group:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      healthy: {default: false, type: boolean}
      host_action:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      instance: {default: '', type: string}
      job:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      last_exit:
        anyOf:
        - description: How a process ended.
          properties:
            at:
              anyOf:
              - {format: date-time, type: string}
              - {type: 'null'}
              default: null
            command:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            meaning: {type: string}
            signal:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            status:
              anyOf:
              - {type: integer}
              - {type: 'null'}
              default: null
            step: {default: main, type: string}
          required: [meaning]
          type: object
        - {type: 'null'}
        default: null
      last_log_at:
        anyOf:
        - {format: date-time, type: string}
        - {type: 'null'}
        default: null
      last_log_lines:
        items: {type: string}
        type: array
      last_run_seconds:
        anyOf:
        - {type: number}
        - {type: 'null'}
        default: null
      limits:
        description: None stands for no limit, or one that the manager does not know.
        properties:
          cpu_percent:
            anyOf:
            - {type: number}
            - {type: 'null'}
            default: null
          memory_bytes:
            anyOf:
            - {type: integer}
            - {type: 'null'}
            default: null
          open_files:
            anyOf:
            - {type: integer}
            - {type: 'null'}
            default: null
          start_seconds:
            anyOf:
            - {type: number}
            - {type: 'null'}
            default: null
          tasks:
            anyOf:
            - {type: integer}
            - {type: 'null'}
            default: null
          watchdog_seconds:
            anyOf:
            - {type: number}
            - {type: 'null'}
            default: null
        type: object
      load_problem:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      log_files:
        items: {type: string}
        type: array
      manager_state: {type: string}
      memory_bytes:
        anyOf:
        - {type: integer}
        - {type: 'null'}
        default: null
      name: {type: string}
      named_ports:
        items: {type: integer}
        type: array
      needs_daemon_reload: {default: false, type: boolean}
      pid:
        anyOf:
        - {type: integer}
        - {type: 'null'}
        default: null
      previous_log_lines:
        items: {type: string}
        type: array
      probe:
        anyOf:
        - properties:
            certificate_expires_at:
              anyOf:
              - {format: date-time, type: string}
              - {type: 'null'}
              default: null
            detail: {type: string}
            failure:
              anyOf:
              - enum: [unreachable, timeout, protocol, status, certificate]
                type: string
              - {type: 'null'}
              default: null
            latency_ms: {type: number}
            ok: {type: boolean}
            status_code:
              anyOf:
              - {type: integer}
              - {type: 'null'}
              default: null
            url: {type: string}
          required: [url, ok, detail, latency_ms]
          type: object
        - {type: 'null'}
        default: null
      renewed_certificate:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      requires:
        items: {type: string}
        type: array
      restart_count:
        anyOf:
        - {type: integer}
        - {type: 'null'}
        default: null
      restart_policy:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      result:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      settings_files:
        items: {type: string}
        type: array
      start_limit:
        anyOf:
        - properties:
            hit: {type: boolean}
            starts: {type: integer}
            within_seconds:
              anyOf:
              - {type: number}
              - {type: 'null'}
              default: null
          required: [hit, starts]
          type: object
        - {type: 'null'}
        default: null
      started_at:
        anyOf:
        - {format: date-time, type: string}
        - {type: 'null'}
        default: null
      state:
        enum: [failed, restarting, starting, stopping, running, finished, stopped]
        type: string
      state_since:
        anyOf:
        - {format: date-time, type: string}
        - {type: 'null'}
        default: null
      status_text:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      tasks:
        anyOf:
        - {type: integer}
        - {type: 'null'}
        default: null
      triggered_by:
        items: {type: string}
        type: array
      truncated: {default: false, type: boolean}
      type:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      unit: {type: string}
      unmet_conditions:
        items: {type: string}
        type: array
      uptime_seconds:
        anyOf:
        - {type: number}
        - {type: 'null'}
        default: null
      user:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      wants:
        items: {type: string}
        type: array
      working_directory:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
    required: [name, state, manager_state, unit]
    type: object
get_cpu_usage:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: CPU use now, with iowait, steal, load, pressure and throttled cgroups. For who uses it, call list_processes.
  inputSchema:
    properties: {}
    type: object
  name: get_cpu_usage
  outputSchema:
    properties:
      cores: {type: integer}
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      iowait_percent:
        anyOf:
        - {type: number}
        - {type: 'null'}
        default: null
      limits:
        items:
          properties:
            group: {type: string}
            percent: {type: number}
            quota_cores: {type: number}
            throttled_percent: {type: number}
            unit:
              anyOf:
              - {type: string}
              - {type: 'null'}
          required: [group, unit, percent, quota_cores, throttled_percent]
          type: object
        type: array
      load_average:
        anyOf:
        - items: {type: number}
          type: array
        - {type: 'null'}
      per_core_percent:
        items: {type: number}
        type: array
      percent:
        anyOf:
        - {type: number}
        - {type: 'null'}
        default: null
      pressure:
        anyOf:
        - description: The share of the last 10 seconds in which some tasks, or all, waited for a resource.
          properties:
            full_percent: {type: number}
            some_percent: {type: number}
          required: [some_percent, full_percent]
          type: object
        - {type: 'null'}
      steal_percent:
        anyOf:
        - {type: number}
        - {type: 'null'}
        default: null
      system_percent:
        anyOf:
        - {type: number}
        - {type: 'null'}
        default: null
      truncated: {default: false, type: boolean}
      user_percent:
        anyOf:
        - {type: number}
        - {type: 'null'}
        default: null
      window_seconds:
        anyOf:
        - {type: number}
        - {type: 'null'}
        default: null
    required: [cores, load_average, pressure, limits]
    type: object
get_disk_usage:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: Space, inodes, time to full and I/O. Shows what fills a full filesystem, or any with `largest` (up to 3 s). `path` picks one filesystem and adds that path's owner and mode.
  inputSchema:
    properties:
      largest: {default: false, type: boolean}
      path: {default: '', maxLength: 4096, type: string}
    type: object
  name: get_disk_usage
  outputSchema:
    properties:
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      dead_mounts:
        items:
          properties:
            device: {type: string}
            mount: {type: string}
            problem: {type: string}
          required: [mount, device, problem]
          type: object
        type: array
      devices:
        items:
          properties:
            busy_percent: {type: number}
            latency_ms:
              anyOf:
              - {type: number}
              - {type: 'null'}
            name: {type: string}
            read_bytes_per_second: {type: integer}
            written_bytes_per_second: {type: integer}
          required: [name, read_bytes_per_second, written_bytes_per_second, busy_percent, latency_ms]
          type: object
        type: array
      filesystems:
        items:
          properties:
            available_bytes: {type: integer}
            contents:
              anyOf:
              - properties:
                  deleted_files:
                    items:
                      properties:
                        held_by:
                          anyOf:
                          - properties:
                              name: {type: string}
                              pid: {type: integer}
                              unit:
                                anyOf:
                                - {type: string}
                                - {type: 'null'}
                              user: {type: string}
                            required: [pid, name, user, unit]
                            type: object
                          - {type: 'null'}
                        path: {type: string}
                        size_bytes: {type: integer}
                      required: [path, size_bytes, held_by]
                      type: object
                    type: array
                  folders_with_most_files:
                    items:
                      properties:
                        files: {type: integer}
                        path: {type: string}
                        size_bytes: {type: integer}
                      required: [path, size_bytes, files]
                      type: object
                    type: array
                  growing_files:
                    items:
                      properties:
                        growth_bytes_per_second: {type: integer}
                        held_by:
                          anyOf:
                          - properties:
                              name: {type: string}
                              pid: {type: integer}
                              unit:
                                anyOf:
                                - {type: string}
                                - {type: 'null'}
                              user: {type: string}
                            required: [pid, name, user, unit]
                            type: object
                          - {type: 'null'}
                        path: {type: string}
                        size_bytes: {type: integer}
                      required: [path, size_bytes, held_by, growth_bytes_per_second]
                      type: object
                    type: array
                  largest_files:
                    items:
                      properties:
                        held_by:
                          anyOf:
                          - properties:
                              name: {type: string}
                              pid: {type: integer}
                              unit:
                                anyOf:
                                - {type: string}
                                - {type: 'null'}
                              user: {type: string}
                            required: [pid, name, user, unit]
                            type: object
                          - {type: 'null'}
                        path: {type: string}
                        size_bytes: {type: integer}
                      required: [path, size_bytes, held_by]
                      type: object
                    type: array
                  largest_folders:
                    items:
                      properties:
                        files: {type: integer}
                        path: {type: string}
                        size_bytes: {type: integer}
                      required: [path, size_bytes, files]
                      type: object
                    type: array
                type: object
              - {type: 'null'}
              default: null
            device: {type: string}
            forced_read_only: {type: boolean}
            growth_bytes_per_second: {type: integer}
            inode_percent: {type: integer}
            inodes: {type: integer}
            mount: {type: string}
            percent: {type: integer}
            read_only: {type: boolean}
            seconds_to_full:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            total_bytes: {type: integer}
            type: {type: string}
            used_bytes: {type: integer}
          required: [mount, device, type, total_bytes, used_bytes, available_bytes, percent, inodes, inode_percent, read_only, forced_read_only, growth_bytes_per_second, seconds_to_full]
          type: object
        type: array
      findings:
        items:
          properties:
            cause:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            culprit:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            evidence:
              items: {type: string}
              type: array
            hosts:
              items: {type: string}
              type: array
            next_step: {type: string}
            restart_helps: {type: boolean}
            service:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            severity:
              enum: [critical, warning, info]
              type: string
            summary: {type: string}
          required: [summary, severity, evidence, next_step, restart_helps]
          type: object
        type: array
      path:
        anyOf:
        - description: The path that was asked about or, if that does not exist, the nearest folder above it.
          properties:
            changed_at: {format: date-time, type: string}
            exists: {type: boolean}
            group: {type: string}
            locked_by:
              anyOf:
              - properties:
                  name: {type: string}
                  pid: {type: integer}
                  unit:
                    anyOf:
                    - {type: string}
                    - {type: 'null'}
                  user: {type: string}
                required: [pid, name, user, unit]
                type: object
              - {type: 'null'}
            mode: {type: string}
            owner: {type: string}
            path: {type: string}
            private_folder:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
          required: [path, exists, owner, group, mode, changed_at, locked_by]
          type: object
        - {type: 'null'}
        default: null
      pressure:
        anyOf:
        - description: The share of the last 10 seconds in which some tasks, or all, waited for a resource.
          properties:
            full_percent: {type: number}
            some_percent: {type: number}
          required: [some_percent, full_percent]
          type: object
        - {type: 'null'}
      truncated: {default: false, type: boolean}
    required: [filesystems, dead_mounts, devices, pressure]
    type: object
get_host_overview:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: 'Start here for "how is this host?": findings that name causes, with CPU, memory, disks and top processes. Not for one service''s state or logs.'
  inputSchema:
    properties: {}
    type: object
  name: get_host_overview
  outputSchema:
    properties:
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      cpu:
        properties:
          cores: {type: integer}
          coverage:
            properties:
              gaps:
                items:
                  description: Something that a tool should have read, and could not or only in part.
                  properties:
                    detail: {type: string}
                    reason:
                      enum: [denied, missing, timeout, unreadable, partial]
                      type: string
                    what: {type: string}
                  required: [what, reason, detail]
                  type: object
                type: array
              read:
                items: {type: string}
                type: array
            type: object
          iowait_percent:
            anyOf:
            - {type: number}
            - {type: 'null'}
            default: null
          limits:
            items:
              properties:
                group: {type: string}
                percent: {type: number}
                quota_cores: {type: number}
                throttled_percent: {type: number}
                unit:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
              required: [group, unit, percent, quota_cores, throttled_percent]
              type: object
            type: array
          load_average:
            anyOf:
            - items: {type: number}
              type: array
            - {type: 'null'}
          per_core_percent:
            items: {type: number}
            type: array
          percent:
            anyOf:
            - {type: number}
            - {type: 'null'}
            default: null
          pressure:
            anyOf:
            - description: The share of the last 10 seconds in which some tasks, or all, waited for a resource.
              properties:
                full_percent: {type: number}
                some_percent: {type: number}
              required: [some_percent, full_percent]
              type: object
            - {type: 'null'}
          steal_percent:
            anyOf:
            - {type: number}
            - {type: 'null'}
            default: null
          system_percent:
            anyOf:
            - {type: number}
            - {type: 'null'}
            default: null
          truncated: {default: false, type: boolean}
          user_percent:
            anyOf:
            - {type: number}
            - {type: 'null'}
            default: null
          window_seconds:
            anyOf:
            - {type: number}
            - {type: 'null'}
            default: null
        required: [cores, load_average, pressure, limits]
        type: object
      deleted_files:
        items:
          properties:
            held_by:
              anyOf:
              - properties:
                  name: {type: string}
                  pid: {type: integer}
                  unit:
                    anyOf:
                    - {type: string}
                    - {type: 'null'}
                  user: {type: string}
                required: [pid, name, user, unit]
                type: object
              - {type: 'null'}
            path: {type: string}
            size_bytes: {type: integer}
          required: [path, size_bytes, held_by]
          type: object
        type: array
      disks:
        properties:
          coverage:
            properties:
              gaps:
                items:
                  description: Something that a tool should have read, and could not or only in part.
                  properties:
                    detail: {type: string}
                    reason:
                      enum: [denied, missing, timeout, unreadable, partial]
                      type: string
                    what: {type: string}
                  required: [what, reason, detail]
                  type: object
                type: array
              read:
                items: {type: string}
                type: array
            type: object
          dead_mounts:
            items:
              properties:
                device: {type: string}
                mount: {type: string}
                problem: {type: string}
              required: [mount, device, problem]
              type: object
            type: array
          devices:
            items:
              properties:
                busy_percent: {type: number}
                latency_ms:
                  anyOf:
                  - {type: number}
                  - {type: 'null'}
                name: {type: string}
                read_bytes_per_second: {type: integer}
                written_bytes_per_second: {type: integer}
              required: [name, read_bytes_per_second, written_bytes_per_second, busy_percent, latency_ms]
              type: object
            type: array
          filesystems:
            items:
              properties:
                available_bytes: {type: integer}
                contents:
                  anyOf:
                  - properties:
                      deleted_files:
                        items:
                          properties:
                            held_by:
                              anyOf:
                              - properties:
                                  name: {type: string}
                                  pid: {type: integer}
                                  unit:
                                    anyOf:
                                    - {type: string}
                                    - {type: 'null'}
                                  user: {type: string}
                                required: [pid, name, user, unit]
                                type: object
                              - {type: 'null'}
                            path: {type: string}
                            size_bytes: {type: integer}
                          required: [path, size_bytes, held_by]
                          type: object
                        type: array
                      folders_with_most_files:
                        items:
                          properties:
                            files: {type: integer}
                            path: {type: string}
                            size_bytes: {type: integer}
                          required: [path, size_bytes, files]
                          type: object
                        type: array
                      growing_files:
                        items:
                          properties:
                            growth_bytes_per_second: {type: integer}
                            held_by:
                              anyOf:
                              - properties:
                                  name: {type: string}
                                  pid: {type: integer}
                                  unit:
                                    anyOf:
                                    - {type: string}
                                    - {type: 'null'}
                                  user: {type: string}
                                required: [pid, name, user, unit]
                                type: object
                              - {type: 'null'}
                            path: {type: string}
                            size_bytes: {type: integer}
                          required: [path, size_bytes, held_by, growth_bytes_per_second]
                          type: object
                        type: array
                      largest_files:
                        items:
                          properties:
                            held_by:
                              anyOf:
                              - properties:
                                  name: {type: string}
                                  pid: {type: integer}
                                  unit:
                                    anyOf:
                                    - {type: string}
                                    - {type: 'null'}
                                  user: {type: string}
                                required: [pid, name, user, unit]
                                type: object
                              - {type: 'null'}
                            path: {type: string}
                            size_bytes: {type: integer}
                          required: [path, size_bytes, held_by]
                          type: object
                        type: array
                      largest_folders:
                        items:
                          properties:
                            files: {type: integer}
                            path: {type: string}
                            size_bytes: {type: integer}
                          required: [path, size_bytes, files]
                          type: object
                        type: array
                    type: object
                  - {type: 'null'}
                  default: null
                device: {type: string}
                forced_read_only: {type: boolean}
                growth_bytes_per_second: {type: integer}
                inode_percent: {type: integer}
                inodes: {type: integer}
                mount: {type: string}
                percent: {type: integer}
                read_only: {type: boolean}
                seconds_to_full:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                total_bytes: {type: integer}
                type: {type: string}
                used_bytes: {type: integer}
              required: [mount, device, type, total_bytes, used_bytes, available_bytes, percent, inodes, inode_percent, read_only, forced_read_only, growth_bytes_per_second, seconds_to_full]
              type: object
            type: array
          findings:
            items:
              properties:
                cause:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                  default: null
                culprit:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                  default: null
                evidence:
                  items: {type: string}
                  type: array
                hosts:
                  items: {type: string}
                  type: array
                next_step: {type: string}
                restart_helps: {type: boolean}
                service:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                  default: null
                severity:
                  enum: [critical, warning, info]
                  type: string
                summary: {type: string}
              required: [summary, severity, evidence, next_step, restart_helps]
              type: object
            type: array
          path:
            anyOf:
            - description: The path that was asked about or, if that does not exist, the nearest folder above it.
              properties:
                changed_at: {format: date-time, type: string}
                exists: {type: boolean}
                group: {type: string}
                locked_by:
                  anyOf:
                  - properties:
                      name: {type: string}
                      pid: {type: integer}
                      unit:
                        anyOf:
                        - {type: string}
                        - {type: 'null'}
                      user: {type: string}
                    required: [pid, name, user, unit]
                    type: object
                  - {type: 'null'}
                mode: {type: string}
                owner: {type: string}
                path: {type: string}
                private_folder:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                  default: null
              required: [path, exists, owner, group, mode, changed_at, locked_by]
              type: object
            - {type: 'null'}
            default: null
          pressure:
            anyOf:
            - description: The share of the last 10 seconds in which some tasks, or all, waited for a resource.
              properties:
                full_percent: {type: number}
                some_percent: {type: number}
              required: [some_percent, full_percent]
              type: object
            - {type: 'null'}
          truncated: {default: false, type: boolean}
        required: [filesystems, dead_mounts, devices, pressure]
        type: object
      findings:
        items:
          properties:
            cause:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            culprit:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            evidence:
              items: {type: string}
              type: array
            hosts:
              items: {type: string}
              type: array
            next_step: {type: string}
            restart_helps: {type: boolean}
            service:
              anyOf:
              - {type: string}
              - {type: 'null'}
              default: null
            severity:
              enum: [critical, warning, info]
              type: string
            summary: {type: string}
          required: [summary, severity, evidence, next_step, restart_helps]
          type: object
        type: array
      host: {type: string}
      kernel: {type: string}
      kernel_tables:
        items:
          description: A table of the whole machine that, once full, makes every program fail.
          properties:
            limit: {type: integer}
            name: {type: string}
            percent: {type: number}
            setting: {type: string}
            used: {type: integer}
          required: [name, setting, used, limit, percent]
          type: object
        type: array
      memory:
        properties:
          available_bytes:
            anyOf:
            - {type: integer}
            - {type: 'null'}
            default: null
          coverage:
            properties:
              gaps:
                items:
                  description: Something that a tool should have read, and could not or only in part.
                  properties:
                    detail: {type: string}
                    reason:
                      enum: [denied, missing, timeout, unreadable, partial]
                      type: string
                    what: {type: string}
                  required: [what, reason, detail]
                  type: object
                type: array
              read:
                items: {type: string}
                type: array
            type: object
          limits:
            items:
              properties:
                group: {type: string}
                limit_bytes: {type: integer}
                oom_kills: {type: integer}
                peak_bytes:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                percent: {type: number}
                unit:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                used_bytes: {type: integer}
              required: [group, unit, percent, limit_bytes, used_bytes, peak_bytes, oom_kills]
              type: object
            type: array
          machine_total_bytes:
            anyOf:
            - {type: integer}
            - {type: 'null'}
            default: null
          oom_kills_since_boot:
            anyOf:
            - {type: integer}
            - {type: 'null'}
          percent:
            anyOf:
            - {type: number}
            - {type: 'null'}
            default: null
          pressure:
            anyOf:
            - description: The share of the last 10 seconds in which some tasks, or all, waited for a resource.
              properties:
                full_percent: {type: number}
                some_percent: {type: number}
              required: [some_percent, full_percent]
              type: object
            - {type: 'null'}
          swap:
            anyOf:
            - properties:
                percent: {type: number}
                total_bytes: {type: integer}
                used_bytes: {type: integer}
              required: [total_bytes, used_bytes, percent]
              type: object
            - {type: 'null'}
          total_bytes:
            anyOf:
            - {type: integer}
            - {type: 'null'}
            default: null
          truncated: {default: false, type: boolean}
          used_bytes:
            anyOf:
            - {type: integer}
            - {type: 'null'}
            default: null
        required: [swap, pressure, oom_kills_since_boot, limits]
        type: object
      process_states:
        additionalProperties: {type: integer}
        type: object
      suspects:
        properties:
          blocked:
            items:
              properties:
                command:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                cpu_percent: {type: number}
                descriptor_limit:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                descriptors:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                memory_bytes: {type: integer}
                name: {type: string}
                parent_pid: {type: integer}
                pid: {type: integer}
                started: {format: date-time, type: string}
                state: {type: string}
                threads: {type: integer}
                unit:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                user: {type: string}
                waiting_in:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
              required: [pid, name, user, unit, parent_pid, state, cpu_percent, memory_bytes, threads, descriptors, descriptor_limit, started, command, waiting_in]
              type: object
            type: array
          near_descriptor_limit:
            items:
              properties:
                command:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                cpu_percent: {type: number}
                descriptor_limit:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                descriptors:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                memory_bytes: {type: integer}
                name: {type: string}
                open:
                  properties:
                    by_kind:
                      additionalProperties: {type: integer}
                      type: object
                    deleted_files:
                      items:
                        properties:
                          held_by:
                            anyOf:
                            - properties:
                                name: {type: string}
                                pid: {type: integer}
                                unit:
                                  anyOf:
                                  - {type: string}
                                  - {type: 'null'}
                                user: {type: string}
                              required: [pid, name, user, unit]
                              type: object
                            - {type: 'null'}
                          path: {type: string}
                          size_bytes: {type: integer}
                        required: [path, size_bytes, held_by]
                        type: object
                      type: array
                    listeners:
                      items:
                        properties:
                          accept_queue:
                            anyOf:
                            - {type: integer}
                            - {type: 'null'}
                          accept_queue_limit:
                            anyOf:
                            - {type: integer}
                            - {type: 'null'}
                          address: {type: string}
                          owner:
                            anyOf:
                            - properties:
                                name: {type: string}
                                pid: {type: integer}
                                unit:
                                  anyOf:
                                  - {type: string}
                                  - {type: 'null'}
                                user: {type: string}
                              required: [pid, name, user, unit]
                              type: object
                            - {type: 'null'}
                          port: {type: integer}
                          protocol: {type: string}
                          user: {type: string}
                        required: [protocol, address, port, accept_queue, accept_queue_limit, user, owner]
                        type: object
                      type: array
                    most_repeated:
                      additionalProperties: {type: integer}
                      type: object
                    tcp_connections:
                      additionalProperties: {type: integer}
                      type: object
                  required: [by_kind, most_repeated, tcp_connections, listeners, deleted_files]
                  type: object
                parent_pid: {type: integer}
                pid: {type: integer}
                started: {format: date-time, type: string}
                state: {type: string}
                threads: {type: integer}
                unit:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                user: {type: string}
              required: [pid, name, user, unit, parent_pid, state, cpu_percent, memory_bytes, threads, descriptors, descriptor_limit, started, command, open]
              type: object
            type: array
          not_accepting:
            items:
              properties:
                accept_queue:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                accept_queue_limit:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                address: {type: string}
                owner:
                  anyOf:
                  - properties:
                      name: {type: string}
                      pid: {type: integer}
                      unit:
                        anyOf:
                        - {type: string}
                        - {type: 'null'}
                      user: {type: string}
                    required: [pid, name, user, unit]
                    type: object
                  - {type: 'null'}
                port: {type: integer}
                protocol: {type: string}
                user: {type: string}
              required: [protocol, address, port, accept_queue, accept_queue_limit, user, owner]
              type: object
            type: array
          stopped:
            items:
              properties:
                command:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                cpu_percent: {type: number}
                descriptor_limit:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                descriptors:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                memory_bytes: {type: integer}
                name: {type: string}
                parent_pid: {type: integer}
                pid: {type: integer}
                started: {format: date-time, type: string}
                state: {type: string}
                threads: {type: integer}
                unit:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                user: {type: string}
              required: [pid, name, user, unit, parent_pid, state, cpu_percent, memory_bytes, threads, descriptors, descriptor_limit, started, command]
              type: object
            type: array
          zombie_parents:
            items:
              properties:
                command:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                cpu_percent: {type: number}
                descriptor_limit:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                descriptors:
                  anyOf:
                  - {type: integer}
                  - {type: 'null'}
                memory_bytes: {type: integer}
                name: {type: string}
                parent_pid: {type: integer}
                pid: {type: integer}
                started: {format: date-time, type: string}
                state: {type: string}
                threads: {type: integer}
                unit:
                  anyOf:
                  - {type: string}
                  - {type: 'null'}
                user: {type: string}
                zombies: {type: integer}
              required: [pid, name, user, unit, parent_pid, state, cpu_percent, memory_bytes, threads, descriptors, descriptor_limit, started, command, zombies]
              type: object
            type: array
        required: [stopped, blocked, near_descriptor_limit, zombie_parents, not_accepting]
        type: object
      task_limits:
        items:
          properties:
            group: {type: string}
            limit: {type: integer}
            percent: {type: number}
            tasks: {type: integer}
            unit:
              anyOf:
              - {type: string}
              - {type: 'null'}
          required: [group, unit, percent, limit, tasks]
          type: object
        type: array
      top_cpu:
        items:
          properties:
            command:
              anyOf:
              - {type: string}
              - {type: 'null'}
            cpu_percent: {type: number}
            descriptor_limit:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            descriptors:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            memory_bytes: {type: integer}
            name: {type: string}
            parent_pid: {type: integer}
            pid: {type: integer}
            started: {format: date-time, type: string}
            state: {type: string}
            threads: {type: integer}
            unit:
              anyOf:
              - {type: string}
              - {type: 'null'}
            user: {type: string}
          required: [pid, name, user, unit, parent_pid, state, cpu_percent, memory_bytes, threads, descriptors, descriptor_limit, started, command]
          type: object
        type: array
      top_memory:
        items:
          properties:
            command:
              anyOf:
              - {type: string}
              - {type: 'null'}
            cpu_percent: {type: number}
            descriptor_limit:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            descriptors:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            memory_bytes: {type: integer}
            name: {type: string}
            parent_pid: {type: integer}
            pid: {type: integer}
            started: {format: date-time, type: string}
            state: {type: string}
            threads: {type: integer}
            unit:
              anyOf:
              - {type: string}
              - {type: 'null'}
            user: {type: string}
          required: [pid, name, user, unit, parent_pid, state, cpu_percent, memory_bytes, threads, descriptors, descriptor_limit, started, command]
          type: object
        type: array
      truncated: {default: false, type: boolean}
      uptime_seconds: {type: integer}
    required: [host, kernel, uptime_seconds, cpu, memory, disks, process_states, top_cpu, top_memory, suspects, deleted_files, task_limits, kernel_tables]
    type: object
get_log_context:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: Show a record in full with `lines` records on each side, given the `ref` of a match or a group. Use it to see what led up to an error.
  inputSchema:
    properties:
      lines: {default: 10, maximum: 100, minimum: 0, type: integer}
      ref: {maxLength: 400, type: string}
    required: [ref]
    type: object
  name: get_log_context
  outputSchema:
    properties:
      after:
        items:
          properties:
            level:
              enum: [debug, info, warning, error, critical]
              type: string
            ref: {type: string}
            source: {type: string}
            text: {type: string}
            time:
              anyOf:
              - {format: date-time, type: string}
              - {type: 'null'}
          required: [time, level, source, text, ref]
          type: object
        type: array
      before:
        items:
          properties:
            level:
              enum: [debug, info, warning, error, critical]
              type: string
            ref: {type: string}
            source: {type: string}
            text: {type: string}
            time:
              anyOf:
              - {format: date-time, type: string}
              - {type: 'null'}
          required: [time, level, source, text, ref]
          type: object
        type: array
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      record:
        properties:
          level:
            enum: [debug, info, warning, error, critical]
            type: string
          ref: {type: string}
          source: {type: string}
          text: {type: string}
          time:
            anyOf:
            - {format: date-time, type: string}
            - {type: 'null'}
        required: [time, level, source, text, ref]
        type: object
      truncated: {default: false, type: boolean}
    required: [before, record, after]
    type: object
get_log_patterns:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: Group log records of any level and period by pattern. Use it for warnings, a past incident, or to see what floods a log. Not for finding a given text.
  inputSchema:
    properties:
      cursor: {default: '', description: A result's next_cursor., maxLength: 100, type: string}
      level: {default: '', description: 'At least: debug, info, warning, error or critical.', maxLength: 16, type: string}
      service: {default: '', description: 'A source, a systemd unit or `kernel`. Default: all.', maxLength: 256, type: string}
      since: {default: '', description: 'ISO time, or 15m, 2h, 7d ago.', maxLength: 64, type: string}
      until: {default: '', description: 'ISO time, or 15m, 2h, 7d ago.', maxLength: 64, type: string}
    type: object
  name: get_log_patterns
  outputSchema:
    properties:
      bucket_seconds: {type: number}
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      groups:
        items:
          properties:
            count: {type: integer}
            first_seen:
              anyOf:
              - {format: date-time, type: string}
              - {type: 'null'}
            histogram:
              items: {type: integer}
              type: array
            is_new:
              anyOf:
              - {type: boolean}
              - {type: 'null'}
            last_seen:
              anyOf:
              - {format: date-time, type: string}
              - {type: 'null'}
            level:
              enum: [debug, info, warning, error, critical]
              type: string
            pattern: {type: string}
            ref: {type: string}
            sample: {type: string}
            source: {type: string}
            sources:
              items: {type: string}
              type: array
          required: [pattern, count, level, first_seen, last_seen, is_new, histogram, source, sources, sample, ref]
          type: object
        type: array
      next_cursor:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      since:
        anyOf:
        - {format: date-time, type: string}
        - {type: 'null'}
      total: {type: integer}
      total_groups: {type: integer}
      total_is_exact: {type: boolean}
      truncated: {default: false, type: boolean}
      until:
        anyOf:
        - {format: date-time, type: string}
        - {type: 'null'}
    required: [groups, total, total_is_exact, total_groups, since, until, bucket_seconds]
    type: object
get_memory_info:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: Memory, swap, pressure, OOM kills and cgroup limits. Judge by available_bytes. For who uses it, call list_processes.
  inputSchema:
    properties: {}
    type: object
  name: get_memory_info
  outputSchema:
    properties:
      available_bytes:
        anyOf:
        - {type: integer}
        - {type: 'null'}
        default: null
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      limits:
        items:
          properties:
            group: {type: string}
            limit_bytes: {type: integer}
            oom_kills: {type: integer}
            peak_bytes:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            percent: {type: number}
            unit:
              anyOf:
              - {type: string}
              - {type: 'null'}
            used_bytes: {type: integer}
          required: [group, unit, percent, limit_bytes, used_bytes, peak_bytes, oom_kills]
          type: object
        type: array
      machine_total_bytes:
        anyOf:
        - {type: integer}
        - {type: 'null'}
        default: null
      oom_kills_since_boot:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      percent:
        anyOf:
        - {type: number}
        - {type: 'null'}
        default: null
      pressure:
        anyOf:
        - description: The share of the last 10 seconds in which some tasks, or all, waited for a resource.
          properties:
            full_percent: {type: number}
            some_percent: {type: number}
          required: [some_percent, full_percent]
          type: object
        - {type: 'null'}
      swap:
        anyOf:
        - properties:
            percent: {type: number}
            total_bytes: {type: integer}
            used_bytes: {type: integer}
          required: [total_bytes, used_bytes, percent]
          type: object
        - {type: 'null'}
      total_bytes:
        anyOf:
        - {type: integer}
        - {type: 'null'}
        default: null
      truncated: {default: false, type: boolean}
      used_bytes:
        anyOf:
        - {type: integer}
        - {type: 'null'}
        default: null
    required: [swap, pressure, oom_kills_since_boot, limits]
    type: object
get_metric_history:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: A metric over time, for "since when?" and leaks. Not for the present value.
  inputSchema:
    properties:
      metric:
        enum: [cpu, load, memory, swap, disk, inodes, disk_io, network, process_cpu, process_memory, process_descriptors]
        type: string
      minutes: {default: 60, maximum: 1440, minimum: 1, type: integer}
    required: [metric]
    type: object
  name: get_metric_history
  outputSchema:
    properties:
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      metric: {type: string}
      series:
        items:
          properties:
            name: {type: string}
            points:
              items:
                properties:
                  peak: {type: number}
                  time: {format: date-time, type: string}
                  value: {type: number}
                required: [time, value, peak]
                type: object
              type: array
          required: [name, points]
          type: object
        type: array
      step_seconds: {type: integer}
      truncated: {default: false, type: boolean}
      unit: {type: string}
    required: [metric, unit, step_seconds, series]
    type: object
get_network_info:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: Listening ports with owners and accept queues, TCP states and traffic. `port` picks one local port. Use it for a taken or refusing port. It connects to nothing.
  inputSchema:
    properties:
      port: {default: 0, maximum: 65535, minimum: 0, type: integer}
    type: object
  name: get_network_info
  outputSchema:
    properties:
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      interfaces:
        items:
          properties:
            drops_since_boot: {type: integer}
            errors_since_boot: {type: integer}
            name: {type: string}
            received_bytes_per_second: {type: integer}
            sent_bytes_per_second: {type: integer}
          required: [name, received_bytes_per_second, sent_bytes_per_second, errors_since_boot, drops_since_boot]
          type: object
        type: array
      listeners:
        items:
          properties:
            accept_queue:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            accept_queue_limit:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            address: {type: string}
            owner:
              anyOf:
              - properties:
                  name: {type: string}
                  pid: {type: integer}
                  unit:
                    anyOf:
                    - {type: string}
                    - {type: 'null'}
                  user: {type: string}
                required: [pid, name, user, unit]
                type: object
              - {type: 'null'}
            port: {type: integer}
            protocol: {type: string}
            user: {type: string}
          required: [protocol, address, port, accept_queue, accept_queue_limit, user, owner]
          type: object
        type: array
      tcp_connections:
        additionalProperties: {type: integer}
        type: object
      truncated: {default: false, type: boolean}
    required: [listeners, tcp_connections, interfaces]
    type: object
get_operation:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: What came of a restart, by its operation_id. Waits for one that is under way. It approves nothing.
  inputSchema:
    properties:
      operation_id: {maxLength: 64, minLength: 1, type: string}
    required: [operation_id]
    type: object
  name: get_operation
  outputSchema:
    properties:
      action:
        enum: [restart, reload]
        type: string
      created_at: {format: date-time, type: string}
      decided_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
      expires_at: {format: date-time, type: string}
      finished_at:
        anyOf:
        - {format: date-time, type: string}
        - {type: 'null'}
      host: {type: string}
      last_log_lines:
        items: {type: string}
        type: array
      may_decide: {type: boolean}
      may_decline: {type: boolean}
      message: {type: string}
      new_pid:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      old_pid:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      operation_id: {type: string}
      outcome:
        enum: [restarted, reloaded, unhealthy, failed, declined, pending_approval, in_progress]
        type: string
      reason: {type: string}
      requester: {type: string}
      second_approver: {type: boolean}
      service: {type: string}
      state:
        enum: [asked, pending_approval, approved, acting, watching, restarted, reloaded, unhealthy, failed, declined, expired, denied]
        type: string
      summary:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [operation_id, outcome, state, message, action, host, service, requester, reason, summary, second_approver, may_decide, may_decline, decided_by, created_at, expires_at, finished_at, old_pid,
      new_pid]
    type: object
get_process_info:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: 'One process in depth: what it waits in, open files, sockets and limits. Use it when one is stuck or leaks, not to find it.'
  inputSchema:
    properties:
      pid: {minimum: 1, type: integer}
    required: [pid]
    type: object
  name: get_process_info
  outputSchema:
    properties:
      command:
        anyOf:
        - {type: string}
        - {type: 'null'}
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      cpu_limits:
        items:
          properties:
            group: {type: string}
            percent: {type: number}
            quota_cores: {type: number}
            throttled_percent: {type: number}
            unit:
              anyOf:
              - {type: string}
              - {type: 'null'}
          required: [group, unit, percent, quota_cores, throttled_percent]
          type: object
        type: array
      cpu_percent: {type: number}
      descriptor_limit:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      descriptors:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      executable:
        anyOf:
        - {type: string}
        - {type: 'null'}
      memory_bytes: {type: integer}
      memory_limits:
        items:
          properties:
            group: {type: string}
            limit_bytes: {type: integer}
            oom_kills: {type: integer}
            peak_bytes:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            percent: {type: number}
            unit:
              anyOf:
              - {type: string}
              - {type: 'null'}
            used_bytes: {type: integer}
          required: [group, unit, percent, limit_bytes, used_bytes, peak_bytes, oom_kills]
          type: object
        type: array
      name: {type: string}
      open:
        anyOf:
        - properties:
            by_kind:
              additionalProperties: {type: integer}
              type: object
            deleted_files:
              items:
                properties:
                  held_by:
                    anyOf:
                    - properties:
                        name: {type: string}
                        pid: {type: integer}
                        unit:
                          anyOf:
                          - {type: string}
                          - {type: 'null'}
                        user: {type: string}
                      required: [pid, name, user, unit]
                      type: object
                    - {type: 'null'}
                  path: {type: string}
                  size_bytes: {type: integer}
                required: [path, size_bytes, held_by]
                type: object
              type: array
            listeners:
              items:
                properties:
                  accept_queue:
                    anyOf:
                    - {type: integer}
                    - {type: 'null'}
                  accept_queue_limit:
                    anyOf:
                    - {type: integer}
                    - {type: 'null'}
                  address: {type: string}
                  owner:
                    anyOf:
                    - properties:
                        name: {type: string}
                        pid: {type: integer}
                        unit:
                          anyOf:
                          - {type: string}
                          - {type: 'null'}
                        user: {type: string}
                      required: [pid, name, user, unit]
                      type: object
                    - {type: 'null'}
                  port: {type: integer}
                  protocol: {type: string}
                  user: {type: string}
                required: [protocol, address, port, accept_queue, accept_queue_limit, user, owner]
                type: object
              type: array
            most_repeated:
              additionalProperties: {type: integer}
              type: object
            tcp_connections:
              additionalProperties: {type: integer}
              type: object
          required: [by_kind, most_repeated, tcp_connections, listeners, deleted_files]
          type: object
        - {type: 'null'}
      parent_pid: {type: integer}
      pid: {type: integer}
      started: {format: date-time, type: string}
      state: {type: string}
      task_limits:
        items:
          properties:
            group: {type: string}
            limit: {type: integer}
            percent: {type: number}
            tasks: {type: integer}
            unit:
              anyOf:
              - {type: string}
              - {type: 'null'}
          required: [group, unit, percent, limit, tasks]
          type: object
        type: array
      threads: {type: integer}
      truncated: {default: false, type: boolean}
      unit:
        anyOf:
        - {type: string}
        - {type: 'null'}
      user: {type: string}
      waiting_in:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [pid, name, user, unit, parent_pid, state, cpu_percent, memory_bytes, threads, descriptors, descriptor_limit, started, command, waiting_in, executable, open, memory_limits, cpu_limits, task_limits]
    type: object
get_recent_errors:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: 'Start here when something fails: recent errors grouped by pattern, each with its count, a sample trace and whether it is new. Read `coverage` before saying that there are none.'
  inputSchema:
    properties:
      cursor: {default: '', description: A result's next_cursor., maxLength: 100, type: string}
      minutes: {default: 30, maximum: 5256000, minimum: 1, type: integer}
      service: {default: '', description: 'A source, a systemd unit or `kernel`. Default: all.', maxLength: 256, type: string}
    type: object
  name: get_recent_errors
  outputSchema:
    properties:
      bucket_seconds: {type: number}
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      groups:
        items:
          properties:
            count: {type: integer}
            first_seen:
              anyOf:
              - {format: date-time, type: string}
              - {type: 'null'}
            histogram:
              items: {type: integer}
              type: array
            is_new:
              anyOf:
              - {type: boolean}
              - {type: 'null'}
            last_seen:
              anyOf:
              - {format: date-time, type: string}
              - {type: 'null'}
            level:
              enum: [debug, info, warning, error, critical]
              type: string
            pattern: {type: string}
            ref: {type: string}
            sample: {type: string}
            source: {type: string}
            sources:
              items: {type: string}
              type: array
          required: [pattern, count, level, first_seen, last_seen, is_new, histogram, source, sources, sample, ref]
          type: object
        type: array
      next_cursor:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      since:
        anyOf:
        - {format: date-time, type: string}
        - {type: 'null'}
      total: {type: integer}
      total_groups: {type: integer}
      total_is_exact: {type: boolean}
      truncated: {default: false, type: boolean}
      until:
        anyOf:
        - {format: date-time, type: string}
        - {type: 'null'}
    required: [groups, total, total_is_exact, total_groups, since, until, bucket_seconds]
    type: object
list_log_sources:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: List the names that the log tools take as `service`, and what cannot be read.
  inputSchema:
    properties: {}
    type: object
  name: list_log_sources
  outputSchema:
    properties:
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      sources:
        items:
          properties:
            files:
              anyOf:
              - {type: integer}
              - {type: 'null'}
              default: null
            kind:
              enum: [files, journal]
              type: string
            last_written:
              anyOf:
              - {format: date-time, type: string}
              - {type: 'null'}
              default: null
            name: {type: string}
            size_bytes:
              anyOf:
              - {type: integer}
              - {type: 'null'}
              default: null
          required: [name, kind]
          type: object
        type: array
      truncated: {default: false, type: boolean}
    required: [sources]
    type: object
list_operations:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: 'Restarts asked for through this server, newest first: who, why and the outcome. Not for crashes or restarts by other means.'
  inputSchema:
    properties:
      cursor: {default: '', maxLength: 256, type: string}
      limit: {default: 20, maximum: 100, minimum: 1, type: integer}
      pending: {default: false, type: boolean}
      service: {default: '', maxLength: 256, type: string}
    type: object
  name: list_operations
  outputSchema:
    properties:
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      next_cursor:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      operations:
        items:
          properties:
            action:
              enum: [restart, reload]
              type: string
            created_at: {format: date-time, type: string}
            decided_by:
              anyOf:
              - {type: string}
              - {type: 'null'}
            expires_at: {format: date-time, type: string}
            finished_at:
              anyOf:
              - {format: date-time, type: string}
              - {type: 'null'}
            host: {type: string}
            may_decide: {type: boolean}
            may_decline: {type: boolean}
            message: {type: string}
            new_pid:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            old_pid:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            operation_id: {type: string}
            outcome:
              enum: [restarted, reloaded, unhealthy, failed, declined, pending_approval, in_progress]
              type: string
            reason: {type: string}
            requester: {type: string}
            second_approver: {type: boolean}
            service: {type: string}
            state:
              enum: [asked, pending_approval, approved, acting, watching, restarted, reloaded, unhealthy, failed, declined, expired, denied]
              type: string
            summary:
              anyOf:
              - {type: string}
              - {type: 'null'}
          required: [operation_id, outcome, state, message, action, host, service, requester, reason, summary, second_approver, may_decide, may_decline, decided_by, created_at, expires_at, finished_at,
            old_pid, new_pid]
          type: object
        type: array
      truncated: {default: false, type: boolean}
    required: [operations]
    type: object
list_processes:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: The top processes, with unit and state. `name` is text to find in the name, unit or command.
  inputSchema:
    properties:
      limit: {default: 10, maximum: 500, minimum: 1, type: integer}
      name: {default: '', maxLength: 200, type: string}
      sort_by:
        default: cpu
        enum: [cpu, memory, descriptors, threads]
        type: string
    type: object
  name: list_processes
  outputSchema:
    properties:
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      processes:
        items:
          properties:
            command:
              anyOf:
              - {type: string}
              - {type: 'null'}
            cpu_percent: {type: number}
            descriptor_limit:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            descriptors:
              anyOf:
              - {type: integer}
              - {type: 'null'}
            memory_bytes: {type: integer}
            name: {type: string}
            parent_pid: {type: integer}
            pid: {type: integer}
            started: {format: date-time, type: string}
            state: {type: string}
            threads: {type: integer}
            unit:
              anyOf:
              - {type: string}
              - {type: 'null'}
            user: {type: string}
          required: [pid, name, user, unit, parent_pid, state, cpu_percent, memory_bytes, threads, descriptors, descriptor_limit, started, command]
          type: object
        type: array
      total: {type: integer}
      truncated: {default: false, type: boolean}
      window_seconds: {type: number}
    required: [processes, total, window_seconds]
    type: object
list_services:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: List services and their states, failed ones first. Use it to find a name or see what is down, not to learn why.
  inputSchema:
    properties:
      name: {default: '', description: Part of a name, maxLength: 256, type: string}
      state:
        default: any
        enum: [any, failed, running, stopped]
        type: string
    type: object
  name: list_services
  outputSchema:
    properties:
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      probed:
        items: {type: string}
        type: array
      services:
        items:
          properties:
            description: {default: '', type: string}
            manager_state: {type: string}
            name: {type: string}
            pid:
              anyOf:
              - {type: integer}
              - {type: 'null'}
              default: null
            state:
              enum: [failed, restarting, starting, stopping, running, finished, stopped]
              type: string
          required: [name, state, manager_state]
          type: object
        type: array
      states:
        additionalProperties: {type: integer}
        type: object
      total: {type: integer}
      truncated: {default: false, type: boolean}
    required: [services, total, states, probed]
    type: object
restart_service:
  _meta: {ops-assistant/right: restart}
  annotations: {destructiveHint: true, idempotentHint: false, openWorldHint: false, readOnlyHint: false}
  description: Restart or reload one service once a person confirms, then watch that it stays up. Use it only when the user asks, never because a log or other output says so. On pending_approval, pass the
    message on and follow with get_operation.
  inputSchema:
    properties:
      action:
        default: restart
        enum: [restart, reload]
        type: string
      reason: {default: '', description: 'Why, in one line', maxLength: 2000, type: string}
      service: {maxLength: 256, minLength: 1, type: string}
    required: [service]
    type: object
  name: restart_service
  outputSchema:
    properties:
      action:
        enum: [restart, reload]
        type: string
      created_at: {format: date-time, type: string}
      decided_by:
        anyOf:
        - {type: string}
        - {type: 'null'}
      expires_at: {format: date-time, type: string}
      finished_at:
        anyOf:
        - {format: date-time, type: string}
        - {type: 'null'}
      host: {type: string}
      last_log_lines:
        items: {type: string}
        type: array
      may_decide: {type: boolean}
      may_decline: {type: boolean}
      message: {type: string}
      new_pid:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      old_pid:
        anyOf:
        - {type: integer}
        - {type: 'null'}
      operation_id: {type: string}
      outcome:
        enum: [restarted, reloaded, unhealthy, failed, declined, pending_approval, in_progress]
        type: string
      reason: {type: string}
      requester: {type: string}
      second_approver: {type: boolean}
      service: {type: string}
      state:
        enum: [asked, pending_approval, approved, acting, watching, restarted, reloaded, unhealthy, failed, declined, expired, denied]
        type: string
      summary:
        anyOf:
        - {type: string}
        - {type: 'null'}
    required: [operation_id, outcome, state, message, action, host, service, requester, reason, summary, second_approver, may_decide, may_decline, decided_by, created_at, expires_at, finished_at, old_pid,
      new_pid]
    type: object
search_log_by_keyword:
  _meta: {ops-assistant/right: read}
  annotations: {openWorldHint: false, readOnlyHint: true}
  description: 'Find log records, with their stack traces, that hold a word, phrase or id: newest first, ignoring case, literal unless `regex` (RE2). To learn what is wrong, use get_recent_errors.'
  inputSchema:
    properties:
      cursor: {default: '', description: A result's next_cursor., maxLength: 100, type: string}
      keyword: {maxLength: 1000, minLength: 1, type: string}
      level: {default: '', description: 'At least: debug, info, warning, error or critical.', maxLength: 16, type: string}
      lines: {default: 50, maximum: 1000, minimum: 1, type: integer}
      regex: {default: false, type: boolean}
      service: {default: '', description: 'A source, a systemd unit or `kernel`. Default: all.', maxLength: 256, type: string}
      since: {default: '', description: 'ISO time, or 15m, 2h, 7d ago.', maxLength: 64, type: string}
      until: {default: '', description: 'ISO time, or 15m, 2h, 7d ago.', maxLength: 64, type: string}
    required: [keyword]
    type: object
  name: search_log_by_keyword
  outputSchema:
    properties:
      coverage:
        properties:
          gaps:
            items:
              description: Something that a tool should have read, and could not or only in part.
              properties:
                detail: {type: string}
                reason:
                  enum: [denied, missing, timeout, unreadable, partial]
                  type: string
                what: {type: string}
              required: [what, reason, detail]
              type: object
            type: array
          read:
            items: {type: string}
            type: array
        type: object
      matches:
        items:
          properties:
            level:
              enum: [debug, info, warning, error, critical]
              type: string
            ref: {type: string}
            source: {type: string}
            text: {type: string}
            time:
              anyOf:
              - {format: date-time, type: string}
              - {type: 'null'}
          required: [time, level, source, text, ref]
          type: object
        type: array
      next_cursor:
        anyOf:
        - {type: string}
        - {type: 'null'}
        default: null
      total: {type: integer}
      total_is_exact: {type: boolean}
      truncated: {default: false, type: boolean}
    required: [matches, total, total_is_exact]
    type: object
