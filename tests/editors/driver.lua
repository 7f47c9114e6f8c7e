-- Lets a test drive this Neovim. Each line on $DRIVER_FD is JSON for [code, arguments], and is
-- answered with [ok, result]. Between lines the editor runs its own event loop, as it does for a user.

---What vim.notify() has shown.
_G.notices = {}
vim.notify = function(text)
  table.insert(_G.notices, text)
end

local pending, waits, wait = "", 0, vim.wait

-- A user cannot act while the editor waits for an answer, so neither may a test.
vim.wait = function(...)
  waits = waits + 1
  local done, reason = wait(...)
  waits = waits - 1
  return done, reason
end

local function answer(channel, line)
  if waits > 0 then
    return vim.defer_fn(function()
      answer(channel, line)
    end, 10)
  end
  local code, arguments = unpack(vim.json.decode(line))
  local ok, result = xpcall(function()
    vim.cmd.redraw()
    return assert(loadstring(code))(unpack(arguments))
  end, debug.traceback)
  vim.fn.chansend(channel, vim.json.encode({ ok, vim.F.if_nil(result, vim.NIL) }) .. "\n")
end

vim.api.nvim_create_autocmd("VimEnter", {
  callback = function()
    vim.o.lines, vim.o.columns = 100, 160
    local channel, commands = vim.fn.stdioopen(vim.empty_dict()), assert(vim.uv.new_pipe())
    commands:open(assert(tonumber(vim.env.DRIVER_FD)))
    commands:read_start(vim.schedule_wrap(function(_, chunk)
      if not chunk then
        return vim.cmd("qall!")
      end
      pending = pending .. chunk
      if vim.endswith(pending, "\n") then
        local line = pending
        pending = ""
        answer(channel, line)
      end
    end))
  end,
})
